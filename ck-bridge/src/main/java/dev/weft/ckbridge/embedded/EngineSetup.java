package dev.weft.ckbridge.embedded;

import com.google.common.xml.XmlEscapers;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How the embedded engine is configured.
 *
 * @param memoryBytes the most that it may hold, outside the Java heap
 * @param threads how many a query uses, unless its settings say otherwise
 * @param authority a PEM file, by which it checks the servers that it calls over TLS, besides the
 *     system's authorities
 * @param backups the one folder under which it writes and reads backups
 * @param store where its tables' files go, in place of the local disk
 */
public record EngineSetup(
    long memoryBytes,
    int threads,
    @Nullable Path authority,
    @Nullable Path backups,
    @Nullable Store store) {
  /** An S3 endpoint, and a cache in front of it. */
  public record Store(URI endpoint, String accessKey, Path cache, long cacheBytes) {}

  /**
   * The disk space that inserts leave free, since publishing an insert and dropping a table both
   * need some.
   */
  public static final long DISK_RESERVE_BYTES = 32 << 20;

  /**
   * How long merged-away parts are kept. After a crash, a node recognizes a part that it had
   * published by its files, so those must outlast a merge while the node starts. The embedded
   * engine's own default is 0.
   */
  private static final int OLD_PARTS_SECONDS = 90;

  /**
   * The retries of an object store request, which take about a minute with ClickHouse's back-off.
   * S3 may answer 503 for a while as it scales.
   */
  private static final int STORE_RETRIES = 20;

  /** Settings that turn off merges and the removal of empty parts. */
  private static final String STILL =
      """
      <max_bytes_to_merge_at_max_space_in_pool>0</max_bytes_to_merge_at_max_space_in_pool>
      <remove_empty_parts>0</remove_empty_parts>
      """;

  /**
   * The cap counts the engine's own allocations, not the JVM's or the container's. The folder of a
   * table whose definition is lost must stay, and ClickHouse would clean it up. Many merges and
   * mutations take turns on the few threads, so that one table's do not keep out another's. An idle
   * bucket doubles the time between its searches for a merge, where ClickHouse adds a tenth, and
   * hardly ever looks for streaming queries, which Weft does not run. With thousands of buckets
   * those searches were nine tenths of an idle node's work.
   */
  String xml(boolean still) {
    return """
      <clickhouse>
        <max_server_memory_usage>%1$s</max_server_memory_usage>
        <memory_worker_use_cgroup>0</memory_worker_use_cgroup>
        <memory_worker_dynamic_hard_limit>0</memory_worker_dynamic_hard_limit>
        <background_merges_mutations_concurrency_ratio>8</background_merges_mutations_concurrency_ratio>
        <background_processing_pool_task_sleep_seconds_when_no_work_multiplier>2</background_processing_pool_task_sleep_seconds_when_no_work_multiplier>
        <background_streaming_processing_pool_thread_sleep_seconds_if_nothing_to_do>600</background_streaming_processing_pool_thread_sleep_seconds_if_nothing_to_do>
          <merges_mutations_memory_usage_soft_limit>%7$s</merges_mutations_memory_usage_soft_limit>
          <mark_cache_size>%2$s</mark_cache_size>
        <index_mark_cache_size>%2$s</index_mark_cache_size>
        <s3_retry_attempts>%3$s</s3_retry_attempts>
        <s3><use_environment_credentials>0</use_environment_credentials></s3>
        <display_secrets_in_show_and_select>0</display_secrets_in_show_and_select>
        <openSSL><client>
          %4$s<loadDefaultCAFile>true</loadDefaultCAFile>
          <verificationMode>strict</verificationMode>
          <extendedVerification>1</extendedVerification>
          <invalidCertificateHandler><name>RejectCertificateHandler</name></invalidCertificateHandler>
        </client></openSSL>
        <backups>%5$s</backups>
        <database_catalog_unused_dir_cleanup_period_sec>0</database_catalog_unused_dir_cleanup_period_sec>
      %6$s</clickhouse>
      """
        .formatted(
            memoryBytes,
            memoryBytes / 8,
            STORE_RETRIES,
            element("caConfig", authority),
            element("allowed_path", backups),
            store == null ? localDisk(still) : storeDisk(store),
            memoryBytes / 4);
  }

  /**
   * The settings for a local disk. A table opens with any number of broken parts, since Weft's
   * ledgers detect the loss.
   */
  private static String localDisk(boolean still) {
    return """
      <merge_tree>
        <fsync_after_insert>1</fsync_after_insert>
        <fsync_part_directory>1</fsync_part_directory>
        <min_rows_to_fsync_after_merge>1</min_rows_to_fsync_after_merge>
        <old_parts_lifetime>%1$s</old_parts_lifetime>
        <min_free_disk_bytes_to_perform_insert>%2$s</min_free_disk_bytes_to_perform_insert>
        <max_suspicious_broken_parts>%3$s</max_suspicious_broken_parts>
        <max_suspicious_broken_parts_bytes>%3$s</max_suspicious_broken_parts_bytes>
      %4$s</merge_tree>
      """
        .formatted(OLD_PARTS_SECONDS, DISK_RESERVE_BYTES, Long.MAX_VALUE, still ? STILL : "");
  }

  /**
   * The settings for an S3 disk, on which each file is an object with a random name plus a small
   * local file that names it. Nothing waits for a delete, since waiters could fill the very pool
   * that performs deletes.
   */
  private static String storeDisk(Store store) {
    return """
      <merge_tree><storage_policy>shared</storage_policy></merge_tree>
      %s
      <disk_transaction_wait_for_blob_removal>0</disk_transaction_wait_for_blob_removal>
      <background_schedule_pool_size>8</background_schedule_pool_size>
      <storage_configuration>
        <disks>
          <store>
            <type>object_storage</type>
            <object_storage_type>s3</object_storage_type>
            <metadata_type>local</metadata_type>
            %s
            %s
            <secret_access_key>unused</secret_access_key>
            <use_environment_credentials>0</use_environment_credentials>
            <region>us-east-1</region>
            <skip_access_check>1</skip_access_check>
            <s3_use_adaptive_timeouts>0</s3_use_adaptive_timeouts>
          </store>
          <cached>
            <type>cache</type>
            <disk>store</disk>
            %s
            <max_size>%s</max_size>
            <cache_on_write_operations>1</cache_on_write_operations>
          </cached>
        </disks>
        <policies><shared><volumes><main><disk>cached</disk></main></volumes></shared></policies>
      </storage_configuration>
      """
        .formatted(
            element("filesystem_caches_path", store.cache()),
            element("endpoint", store.endpoint()),
            element("access_key_id", store.accessKey()),
            element("path", store.cache().resolve("objects")),
            store.cacheBytes());
  }

  private static String element(String name, @Nullable Object text) {
    return text == null
        ? ""
        : "<%1$s>%2$s</%1$s>"
            .formatted(name, XmlEscapers.xmlContentEscaper().escape(text.toString()));
  }
}

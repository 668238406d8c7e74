SELECT TIMEDIFF(NOW(), UTC_TIMESTAMP())
select `$Table`.`id` as `id`, `$Table`.`day` as `day`, `$Table`.`shipped` as `shipped`, `$Table`.`amount` as `amount`, `$Table`.`rush` as `rush` from `compared`.`orders` `$Table` order by `$Table`.`id` limit 4096
select `$Outer`.`id`, `$Inner`.`name` from `compared`.`orders` `$Outer` left outer join `compared`.`customers` `$Inner` on (`$Outer`.`customer` = `$Inner`.`id` or `$Outer`.`customer` is null and `$Inner`.`id` is null)
select `o`.`id`, `c`.`name` from { oj `orders` `o` left outer join `customers` `c` on `o`.`customer` = `c`.`id` }

# Folded steps, and ODBC's escapes under DirectQuery.
?1 `_`.`placed` >= timestamp('2021-01-01 00:00:00') ; `_`.`placed` < {ts '2020-02-29 12:00:00'} ; `_`.`day` = {d '2020-12-31'} ; `_`.`status` = 'paid' and `_`.`status` is not null ; `_`.`amount` > 1.5E2 ; {fn locate('a', `_`.`status`)} >= 1 ; `_`.`status` like N'sent%'
?2 {fn year(`_`.`placed`)} ; cast(`_`.`shipped` as date) ; {fn timestampdiff(SQL_TSI_DAY, `_`.`day`, `_`.`placed`)} ; {fn ucase(`_`.`status`)}
select `rows`.`C1`, sum(cast(`rows`.`quantity` as double)) as `C2`, count(distinct(`rows`.`customer`)) + max(case when `rows`.`customer` is null then 1 else 0 end) as `C3` from (select ?2 as `C1`, `_`.`quantity`, `_`.`customer` from `compared`.`orders` `_` where ?1) `rows` group by `C1` LIMIT 1000001 OFFSET 0

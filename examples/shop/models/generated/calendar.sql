-- Three years of whole weeks, and the 12 weeks that are to be forecast.
select
    day::date as day,
    date_trunc('week', day)::date as week,
    strftime(day, '%m-%d') in ('01-01', '05-01', '10-03', '12-25', '12-26') as is_holiday,
    (select count(*) from {{ ref('stores') }} where card_start <= days.day) as stores_with_card
from generate_series(
    date '2023-01-02', date '{{ var("last_day") }}' + 84, interval 1 day
) as days (day)

-- Half the stores get a loyalty card, in three waves.
select
    store,
    ['north', 'south', 'west'][1 + store % 3] as region,
    case when store < 18 then date '2025-03-03' + 56 * (store // 6)::int end as card_start
from range(36) as stores (store)

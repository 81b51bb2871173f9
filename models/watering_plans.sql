select
    plants.plant,
    amounts.rain_l
from (values ('A'), ('B')) as plants (plant)
cross join (values (6), (10), (12), (35)) as amounts (rain_l)

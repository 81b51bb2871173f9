select * from {{ dbt_ols.fit(ref('stg_biomass'), y='biomass_kg', x='rain_l', group_by='plant') }}

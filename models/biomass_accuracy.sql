select * from {{ dbt_ols.evaluate(ref('biomass_fit'), ref('stg_biomass')) }}

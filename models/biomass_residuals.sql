select * from {{ dbt_ols.residuals(ref('biomass_fit'), ref('stg_biomass')) }}

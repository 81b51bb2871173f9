select * from {{ dbt_ols.line(ref('biomass_fit')) }}

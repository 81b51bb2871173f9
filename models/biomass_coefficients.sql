select * from {{ dbt_ols.coefficients(ref('biomass_fit')) }}

"""`make bench`: the SQL that dbt compiles, timed beside its peers."""

"""Internal. The Airflow provider, and the local Airflow of `openceres up`."""

"""What a site file may tell the extractors. It is light to import, as Airflow reads site files all the time."""

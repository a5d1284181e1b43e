"""Internal. Learning and extraction. Nothing here knows of Airflow, storage or the network."""

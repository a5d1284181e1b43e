"""Internal. The Airflow DAG factory and plugin."""

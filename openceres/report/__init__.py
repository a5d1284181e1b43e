"""Internal. Views of runs and facts, for the Airflow UI and for report files."""

"""One Airflow DAG for each site file in the OpenCeres home."""

from openceres.orchestration.dags import build_dags

globals().update(build_dags())

"""What OpenCeres calls its things in Airflow. Users' DAGs, permissions and bookmarks rely on these names."""

import re

DAG_PREFIX = "openceres_"
BROWSER_POOL = "openceres_browsers"
URL_PREFIX = "/openceres"
VIEWS_IN_AIRFLOW = "/plugin/openceres"
KB_ASSET = "openceres://kb"


def dag_id_of(site: str) -> str:
    """Only a broken site file can have a name with characters that Airflow refuses."""
    return DAG_PREFIX + re.sub(r"[^A-Za-z0-9_.-]|(?<=\.)\.", "_", site)[:200]


def run_id_of(site: str, dag_id: str, dag_run_id: str) -> str:
    """A run's id in the store. Two DAGs that are due at the same time get the same run id from Airflow."""
    return dag_run_id if dag_id == dag_id_of(site) else f"{dag_id}__{dag_run_id}"


def site_asset_of(site: str) -> str:
    return f"openceres://sites/{site}"


def table_asset_of(table: str) -> str:
    return f"openceres://tables/{table}"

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


def site_asset_of(site: str) -> str:
    return f"openceres://sites/{site}"

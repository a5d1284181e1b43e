"""The public API for an Airflow of your own. It is apart from `openceres`, which does not import Airflow."""

from openceres.orchestration.bundle import SitesBundle
from openceres.orchestration.tasks import SiteTaskGroup

__all__ = ["SiteTaskGroup", "SitesBundle"]

"""What a user would plug into Airflow. This folder goes on the path of the Airflow under test."""

from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager


class GuestAuthManager(SimpleAuthManager):
    """The guest may read one DAG."""

    def is_authorized_dag(self, *, user, details=None, **rest):
        if user.username == "guest" and details and details.id != "openceres_books":
            return False
        return super().is_authorized_dag(user=user, details=details, **rest)

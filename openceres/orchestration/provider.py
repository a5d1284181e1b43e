"""What Airflow learns of the package. It asks while it is still importing itself, so this imports nothing."""


def get_provider_info() -> dict[str, object]:
    # The plugin has its own entry point. Named here too, Airflow could load it twice.
    return {
        "package-name": "openceres",
        "name": "OpenCeres",
        "description": "OpenCeres turns websites into a knowledge base.",
        "operators": [{"integration-name": "OpenCeres", "python-modules": ["openceres.airflow"]}],
        "extra-links": ["openceres.orchestration.operators.RunLink"],
    }

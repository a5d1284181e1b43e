"""Where the views link to. A link that leads nowhere is None, and its text is shown plain."""

from collections.abc import Callable, Mapping, Sequence
from urllib.parse import quote, urlencode


class ServedLinks:
    """`root` is the path that the views are served under, and `query` the present request's parameters.

    `dag` gives the address of a site's DAG in Airflow.
    """

    def __init__(self, root: str, query: Mapping[str, str], dag: Callable[[str], str]) -> None:
        self.dag = dag
        self._root = root
        self._query = query

    def sites(self) -> str:
        return f"{self._root}/"

    def search(self, **parameters: str) -> str:
        return _address(f"{self._root}/search", parameters)

    def changes(self, **parameters: str) -> str:
        return _address(f"{self._root}/changes", parameters)

    def table(self, name: str = "", **parameters: str) -> str:
        return _address(f"{self._root}/tables{name and '/'}{quote(name, safe='')}", parameters)

    def amended(self, **parameters: str) -> str:
        """The present view from its first row on, with these parameters in place of its own."""
        return _address("", {**self._query, "offset": "", **parameters}) or "?"

    def run(self, site: str, run_id: str | None = None, view: str = "", **parameters: str) -> str:
        return _address(f"{self._root}/sites/{quote(site, safe='')}{view and '/'}{view}", {"run": run_id, **parameters})

    def page(self, site: str, run_id: str, page: str, fact: str | None = None) -> str:
        return _address(self.run(site, view="page"), {"run": run_id, "page": page, "fact": fact})

    def fact(self, site: str, fact_id: str) -> str:
        return f"{self.run(site, view='facts')}/{quote(fact_id, safe='')}"

    def entity(self, entity: str) -> str:
        return f"{self._root}/entities/{quote(entity, safe='')}"

    def paged(self, parameter: str) -> Callable[[int], str]:
        return lambda offset: f"?{urlencode({**self._query, parameter: offset})}#{parameter}"


class FileLinks:
    """A report holds a few of the site's pages, and nothing else to link to."""

    def __init__(self, pages: Sequence[str]) -> None:
        self._anchors = {page: f"#page-{number}" for number, page in enumerate(pages, 1)}

    def search(self, **parameters: str) -> None:
        return None

    def page(self, site: str, run_id: str, page: str, fact: str | None = None) -> str | None:
        return self._anchors.get(page)

    def fact(self, site: str, fact_id: str) -> None:
        return None

    def paged(self, parameter: str) -> Callable[[int], None]:
        return lambda offset: None


def _address(path: str, parameters: Mapping[str, str | None]) -> str:
    given = {name: value for name, value in parameters.items() if value}
    return f"{path}?{urlencode(given)}" if given else path

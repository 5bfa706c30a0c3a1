"""A REST API, with every way of failing turned into one error that holds no token."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from auditor import __version__
from auditor.errors import AuditError

T = TypeVar("T")

TIMEOUT_VARIABLE = "AUDITOR_API_TIMEOUT"
DEFAULT_TIMEOUT = 20.0
LONGEST_TIMEOUT = 3600
PAGE_SIZE = 100
MOST_PAGES = 300
MOST_BYTES = 64 * 2**20

# Only reading is repeated: a write that seemed to fail may have gone through. A rate limit can last an hour.
_RETRY = Retry(
    total=2,
    read=False,
    backoff_factor=0.2,
    allowed_methods=["GET"],
    status_forcelist=[500, 502, 503, 504],
    raise_on_status=False,
    respect_retry_after_header=False,
)
_TRY_AGAIN = "Run the job again."
_CHECK_TOKEN = "Check the token's permissions."


class ServiceError(AuditError):
    """The service gave no usable answer."""

    def __init__(self, problem: str, remedy: str = _TRY_AGAIN, status: int | None = None) -> None:
        super().__init__(problem, remedy)
        self.status = status


class Api:
    def __init__(self, service: str, root: str, token_variable: str, headers: Mapping[str, str] | None = None) -> None:
        self._service = service
        self._root = root.rstrip("/")
        self._token_variable = token_variable
        self._timeout = _timeout()
        self._session = requests.Session()
        self._session.headers.update({"User-Agent": f"provenance-auditor/{__version__}", **(headers or {})})
        self._session.mount(self._root, HTTPAdapter(max_retries=_RETRY))

    def token(self) -> str:
        token = os.environ.get(self._token_variable, "").strip()
        if not token:
            raise ServiceError(f"{self._token_variable} is not set.", "Give the job a token in that variable.")
        if not (token.isascii() and token.isprintable()):
            raise ServiceError(f"{self._token_variable} does not hold a token.", "Set it again, on one line.")
        return token

    def get(self, path: str, kind: type[T]) -> T:
        return self._decode(self._request("GET", self._root + path), kind)

    def pages(self, path: str, kind: type[T], query: Mapping[str, str] | None = None) -> Iterator[T]:
        """Every page of a listing."""
        response = self._request("GET", self._root + path, query={"per_page": str(PAGE_SIZE), **(query or {})})
        for _ in range(MOST_PAGES):
            yield self._decode(response, kind)
            if "next" not in response.links:
                return
            following = response.links["next"]["url"]
            if not following.startswith(f"{self._root}/"):
                raise ServiceError(
                    f"{self._service} put the next page of {path} outside its API.", "Check its address."
                )
            response = self._request("GET", following)
        raise ServiceError(f"{self._service} has over {MOST_PAGES} pages of {path}.", "Open a new pull request.")

    def items(self, path: str, kind: type[list[T]], query: Mapping[str, str] | None = None) -> list[T]:
        return [item for page in self.pages(path, kind, query) for item in page]

    def send(self, method: str, path: str, body: Mapping[str, str] | None = None) -> None:
        self._request(method, self._root + path, body=body)

    def download(self, path: str) -> bytes:
        """A file, which the service may keep on another host. requests sends that host no token."""
        content = bytearray()
        with self._request("GET", self._root + path, stream=True) as response:
            try:
                for chunk in response.iter_content(2**16):
                    content += chunk
                    if len(content) > MOST_BYTES:
                        raise ServiceError(
                            f"{path} is larger than {MOST_BYTES // 2**20} MB.", "Upload only the report."
                        )
            except requests.RequestException:
                raise ServiceError(f"{self._service} broke off while sending {path}.") from None
        return bytes(content)

    def _request(
        self,
        method: str,
        url: str,
        query: Mapping[str, str] | None = None,
        body: Mapping[str, str] | None = None,
        stream: bool = False,
    ) -> requests.Response:
        asked = f"{method} {urlsplit(url).path}"
        # The text of these exceptions can quote a header or a signed address, so none of it is passed on.
        try:
            response = self._session.request(
                method, url, params=query, json=body, auth=self._authorize, timeout=self._timeout, stream=stream
            )
        except requests.Timeout:
            raise ServiceError(f"{self._service} did not answer {asked} in {self._timeout:g} seconds.") from None
        except requests.exceptions.SSLError:
            remedy = "Name your certificate authority in REQUESTS_CA_BUNDLE."
            raise ServiceError(f"{self._service}'s certificate is not trusted.", remedy) from None
        except requests.RequestException:
            raise ServiceError(f"{self._service} could not be reached for {asked}.") from None
        if not response.ok:
            raise self._refusal(response, asked)
        return response

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self.token()}"
        return request

    def _refusal(self, response: requests.Response, asked: str) -> ServiceError:
        status, headers = response.status_code, response.headers
        is_spent = headers.get("x-ratelimit-remaining") == "0" or "retry-after" in headers
        if status == HTTPStatus.TOO_MANY_REQUESTS or (status == HTTPStatus.FORBIDDEN and is_spent):
            problem = f"{self._service}'s rate limit stopped {asked}."
            return ServiceError(problem, "Run the job again later.", HTTPStatus.TOO_MANY_REQUESTS)
        remedy = _TRY_AGAIN if status >= HTTPStatus.INTERNAL_SERVER_ERROR else _CHECK_TOKEN
        return ServiceError(f"{self._service} answered {asked} with status {status}.", remedy, status)

    def _decode(self, response: requests.Response, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(response.content, type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            problem = f"{self._service}'s answer to GET {urlsplit(response.url).path} is not what its API describes."
            raise ServiceError(problem) from None


def variable(name: str) -> str:
    """One of the variables that the service sets for every job."""
    if value := os.environ.get(name):
        return value
    raise AuditError(f"{name} is not set.", "Run this in the CI job that `auditor init --ci` writes.")


def _timeout() -> float:
    given = os.environ.get(TIMEOUT_VARIABLE)
    if not given:
        return DEFAULT_TIMEOUT
    with contextlib.suppress(ValueError):
        if 0 < float(given) <= LONGEST_TIMEOUT:
            return float(given)
    raise AuditError(f"{TIMEOUT_VARIABLE} is {given!r}.", f"Give a number of seconds, up to {LONGEST_TIMEOUT}.")

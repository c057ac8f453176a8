"""The user's pip and uv settings, read once and handed to either tool as variables.

A sandbox hides the user's configuration files, and uv does not read pip's.
"""

import configparser
import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

import platformdirs

from audit.errors import UserError
from projects.home import Home

_PATH_VARIABLES = (
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "SSL_CLIENT_CERT",
    "REQUESTS_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "NETRC",
)
_PASSED_ON = re.compile(
    r"(HTTPS?|ALL|NO)_PROXY|UV_(OFFLINE|NATIVE_TLS|SYSTEM_CERTS|HTTP_\w+)|" + "|".join(_PATH_VARIABLES),
    re.IGNORECASE,
)
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@")


@dataclass(frozen=True, repr=False)
class Indexes:
    default: str = ""
    extra: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    no_index: bool = False
    strategy: str = ""
    trusted_hosts: list[str] = field(default_factory=list)
    network: dict[str, str] = field(default_factory=dict)
    """Proxy, certificate and timeout variables."""

    def variables(self) -> dict[str, str]:
        hosts = " ".join(self.trusted_hosts)
        values = {
            "UV_DEFAULT_INDEX": self.default,
            "UV_INDEX": " ".join(self.extra),
            "UV_FIND_LINKS": ",".join(self.links),
            "UV_INDEX_STRATEGY": self.strategy,
            "UV_INSECURE_HOST": hosts,
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": self.default,
            "PIP_EXTRA_INDEX_URL": " ".join(self.extra),
            "PIP_FIND_LINKS": " ".join(self.links),
            "PIP_NO_INDEX": "1" if self.no_index else "",
            "PIP_TRUSTED_HOST": hosts,
            "PIP_CERT": self.network.get("SSL_CERT_FILE", ""),
            "PIP_CLIENT_CERT": self.network.get("SSL_CLIENT_CERT", ""),
            "PIP_DEFAULT_TIMEOUT": self.network.get("UV_HTTP_TIMEOUT", ""),
        }
        return self.network | {name: value for name, value in values.items() if value}

    def uv_flags(self) -> list[str]:
        return ["--no-index"] if self.no_index else []

    def local_paths(self) -> list[Path]:
        """What a sandbox must show for these settings to work."""
        paths = [Path(self.network[name]) for name in _PATH_VARIABLES if self.network.get(name)]
        for url in (self.default, *self.extra, *self.links):
            if url.startswith("file:"):
                folder = Path(url2pathname(urlsplit(url).path))
                # A mirror on disk keeps its files beside `simple`.
                beside = folder.name == "simple" and not Path.home().is_relative_to(folder.parent)
                paths.append(folder.parent if beside else folder)
        return [path for path in paths if path.exists()]


def read_indexes() -> Indexes:
    """Variables beat files, and uv's choice of index beats pip's; extra indexes and links add up."""
    pip, uv = _pip_settings(), _uv_settings()
    tables = uv.get("index", [])
    defaults = [
        *_words("UV_DEFAULT_INDEX"),
        *_words("UV_INDEX_URL"),
        *_words("PIP_INDEX_URL"),
        *(_with_login(table["url"], table.get("name")) for table in tables if table.get("default")),
        uv.get("index-url") or pip.get("index-url", ""),
    ]
    pip_extra = pip.get("extra-index-url", "").split()
    extra = [
        *_words("UV_INDEX"),
        *_words("UV_EXTRA_INDEX_URL"),
        *(
            _with_login(t["url"], t.get("name"))
            for t in tables
            if not (t.get("default") or t.get("explicit"))
        ),
        *uv.get("extra-index-url", []),
        *pip_extra,
    ]
    links = [*os.environ.get("UV_FIND_LINKS", "").split(","), *uv.get("find-links", [])]
    # pip takes the best release from any index; uv would stop at the first index that has the name.
    strategy = uv.get("index-strategy", "unsafe-best-match" if pip_extra else "")
    return Indexes(
        default="".join(_as_urls(defaults[:1])),
        extra=_as_urls(extra),
        links=[url for url in _as_urls(links + pip.get("find-links", "").split()) if not _is_absent(url)],
        no_index=bool(uv.get("no-index")) or pip.get("no-index", "").lower() in ("1", "true", "yes", "on"),
        strategy=os.environ.get("UV_INDEX_STRATEGY", strategy),
        trusted_hosts=_words("UV_INSECURE_HOST")
        + uv.get("allow-insecure-host", [])
        + pip.get("trusted-host", "").split(),
        network=_network(pip, uv),
    )


def download_cache(home: Home) -> Path:
    return Path(os.environ.get("UV_CACHE_DIR") or home.cache / "downloads").absolute()


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("****@", text)


def _network(pip: dict[str, str], uv: dict[str, Any]) -> dict[str, str]:
    configured = {
        "HTTP_PROXY": uv.get("http-proxy") or pip.get("proxy"),
        "HTTPS_PROXY": uv.get("https-proxy") or pip.get("proxy"),
        "SSL_CERT_FILE": pip.get("cert"),
        "SSL_CLIENT_CERT": pip.get("client-cert"),
        "UV_HTTP_TIMEOUT": pip.get("default-timeout", pip.get("timeout", "")).partition(".")[0],
        "UV_SYSTEM_CERTS": "1" if uv.get("native-tls") or uv.get("system-certs") else "",
        "UV_OFFLINE": "1" if uv.get("offline") else "",
    }
    inherited = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
    return {name: value for name, value in configured.items() if value} | inherited


def _pip_settings() -> dict[str, str]:
    chosen = os.environ.get("PIP_CONFIG_FILE")
    folders = [*_site_folders("pip"), Path("/etc"), Path.home() / ".pip", *_user_folders("pip")]
    files = [folder / name for folder in folders for name in ("pip.conf", "pip.ini")]
    parser = configparser.RawConfigParser(strict=False)
    for file in [] if chosen == os.devnull else [*files, *([Path(chosen)] if chosen else [])]:
        try:
            parser.read(file, encoding="utf-8-sig")
        except (configparser.Error, UnicodeError):
            raise _unreadable(file) from None
    pairs = [pair for section in ("global", "install") if section in parser for pair in parser.items(section)]
    pairs += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_")]
    return {name.lower().replace("_", "-"): value for name, value in pairs}


def _uv_settings() -> dict[str, Any]:
    files = [folder / "uv.toml" for folder in (*_site_folders("uv"), Path("/etc/uv"), *_user_folders("uv"))]
    if chosen := os.environ.get("UV_CONFIG_FILE"):
        files = [Path(chosen)]
    elif os.environ.get("UV_NO_CONFIG"):
        files = []
    settings: dict[str, Any] = {}
    for file in filter(Path.is_file, files):
        try:
            table = tomllib.loads(file.read_text("utf-8-sig"))
        except (OSError, ValueError):
            raise _unreadable(file) from None
        settings |= table | table.get("pip", {})
    return settings


def _site_folders(tool: str) -> list[Path]:
    return [platformdirs.site_config_path(tool, appauthor=False)]


def _user_folders(tool: str) -> list[Path]:
    dot_config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return [dot_config / tool, platformdirs.user_config_path(tool, appauthor=False, roaming=True)]


def _unreadable(file: Path) -> UserError:
    # The parser's own message is left out: it quotes the line, which may hold a password.
    return UserError(
        "bad_index_settings", f"{file} can't be read as settings. Correct its syntax and try again."
    )


def _words(variable: str) -> list[str]:
    """The addresses in a variable. uv allows `name=url`, whose login is in further variables."""
    named = (re.fullmatch(r"(?:([\w.-]+)=)?(.+)", word) for word in os.environ.get(variable, "").split())
    return [_with_login(match[2], match[1]) for match in named if match]


def _with_login(url: str, name: str | None) -> str:
    prefix = "UV_INDEX_" + re.sub(r"\W", "_", name or "").upper()
    user, password = (
        quote(os.environ.get(f"{prefix}_{part}", ""), safe="") for part in ("USERNAME", "PASSWORD")
    )
    return url.replace("://", f"://{user}:{password}@", 1) if user or password else url


def _as_urls(places: list[str]) -> list[str]:
    urls = (p if "://" in p else Path(p).expanduser().absolute().as_uri() for p in places if p)
    return list(dict.fromkeys(urls))


def _is_absent(url: str) -> bool:
    """pip passes over a find-links folder that is gone; uv would stop."""
    return url.startswith("file:") and not Path(url2pathname(urlsplit(url).path)).exists()

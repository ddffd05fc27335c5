"""Everything comes from the environment. With nothing set, Pozzolan runs on one machine, on SQLite."""

import secrets
from datetime import timedelta
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from filelock import FileLock
from platformdirs import user_data_dir

from labs.logs import add_occasion

django_stubs_ext.monkeypatch()
env = environ.Env()

POZZOLAN_HOME = Path(env("POZZOLAN_HOME", default="") or user_data_dir("pozzolan")).expanduser().resolve()
POZZOLAN_HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
PUBLIC_URL = env("POZZOLAN_URL", default="").rstrip("/")
DATABASE_URL = env("DATABASE_URL", default="")
REDIS_URL = env("REDIS_URL", default="")
EMAIL_URL = env("EMAIL_URL", default="")
if EMAIL_URL:
    vars().update(env.email_url_config(EMAIL_URL))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = (
    env("POZZOLAN_EMAIL_FROM", default="") or f"pozzolan@{urlsplit(PUBLIC_URL).hostname or 'localhost'}"
)
JOB_LEASE_SECONDS = env.float("POZZOLAN_LEASE_SECONDS", default=60)
_LOCK_WAIT_SECONDS = 30


def _generated_secret_key() -> str:
    file = POZZOLAN_HOME / "secret-key"
    with FileLock(POZZOLAN_HOME / "secret-key.lock"):
        file.touch(mode=0o600)
        if not file.read_text():
            file.write_text(secrets.token_urlsafe(50))
        return file.read_text()


SECRET_KEY = env("POZZOLAN_SECRET_KEY", default="") or _generated_secret_key()
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(PUBLIC_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health/"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These would have HSTS bind the lab's other hosts too, which is for the domain's owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000  # The form of an import has fields for each of up to 500 columns.
MAX_UPLOAD_BYTES = 201 * 2**20  # The largest sheet that is read, and the form around it.

_EMBEDDED_DATABASE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": POZZOLAN_HOME / "pozzolan.sqlite3",
    # A deferred transaction that starts writing fails at once when another process holds the lock.
    "OPTIONS": {
        "transaction_mode": "IMMEDIATE",
        "timeout": _LOCK_WAIT_SECONDS,
        "init_command": "PRAGMA journal_mode=WAL",
    },
}
DATABASES: dict[str, dict[str, Any]] = {
    "default": (env.db_url_config(DATABASE_URL) if DATABASE_URL else _EMBEDDED_DATABASE)
    | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
}
if "postgresql" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 5,
        "tcp_user_timeout": 30_000,
        # Otherwise a process that froze in a transaction would hold its locks, and others wait for them, for good.
        "options": f"-c lock_timeout={_LOCK_WAIT_SECONDS}s -c idle_in_transaction_session_timeout=120s",
    } | DATABASES["default"].get("OPTIONS", {})
# Each process's own. It holds only what follows from rows that never change, so nothing ever has to clear it.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 200}}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "portal",
    "experiments",
    "mixes",
    "worker",
    "labs",
    "unfold.apps.BasicAppConfig",
    # Without autodiscovery, commands and workers never import the pages.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]
MIDDLEWARE = [
    "portal.middleware.identify",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "portal.middleware.Guard",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "portal.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["labs.templatetags.pages", "django.contrib.humanize.templatetags.humanize"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TIME_ZONE = env("POZZOLAN_TIME_ZONE", default="UTC")
LANGUAGE_CODE = "en"
USE_I18N = False
FORMAT_MODULE_PATH = "portal.formats"

STATIC_URL = "/static/"
STATICFILES_DIRS = [("plotly", str(distribution("plotly").locate_file("plotly/package_data")))]
# Served from where they are installed, so that there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600

AUTH_USER_MODEL = "labs.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "admin:login"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False
KNOX_TOKEN_MODEL = "labs.Token"
MIGRATION_MODULES = {"knox": None}  # They would create a table for the token model that ours replaces.
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "script-src": ["'self'", "'unsafe-eval'"],  # Unfold's Alpine evaluates its attributes.
        "style-src": ["'self'", "'unsafe-inline'"],  # Unfold and Plotly set styles inline.
        "img-src": ["'self'", "data:", "blob:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "labs.rest.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["labs.rest.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "labs.rest.errors.respond",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Pozzolan",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": r"/api/v1(/projects/\{project\}(?=/.))?",
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enums", "labs.rest.schema.add_errors_and_csv"],
    # In a client's regular expressions, the converters' \w would allow only ASCII.
    "PATH_CONVERTER_OVERRIDES": {"project": str, "name": str, "table": {"type": "string", "enum": ["csv", "xlsx"]}},
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
    "ENUM_NAME_OVERRIDES": {
        "JobStatus": "worker.models.Job.Status",
        "ImportStatus": "mixes.models.Import.Status",
        "VersionStatus": "experiments.models.Version.Status",
    },
}

UNFOLD = {
    "SITE_TITLE": "Pozzolan",
    "SITE_HEADER": "Pozzolan",
    "SITE_SYMBOL": "science",
    "SITE_URL": None,
    "SITE_SUBHEADER": "portal.navigation.project_name",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}portal/icon.svg"}],
    "SIDEBAR": {"navigation": "portal.navigation.sidebar"},
    "STYLES": [f"{STATIC_URL}portal/pages.css"],
    "SCRIPTS": [f"{STATIC_URL}portal/figures.js"],
    "COLORS": {
        "primary": {
            "50": "#f0fdfa",
            "100": "#ccfbf1",
            "200": "#99f6e4",
            "300": "#5eead4",
            "400": "#2dd4bf",
            "500": "#14b8a6",
            "600": "#0f766e",
            "700": "#115e59",
            "800": "#134e4a",
            "900": "#0b3b38",
            "950": "#042f2e",
        }
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "{asctime} {levelname} [{occasion}] {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line", "filters": [add_occasion]}},
    "root": {"handlers": ["stderr"], "level": env("POZZOLAN_LOG_LEVEL", default="WARNING")},
    # Django logs each 4xx as a warning, and those are users' mistakes.
    "loggers": {"django.request": {"level": "ERROR"}},
}

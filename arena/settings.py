"""Django settings for both ways to run. See docs/operators/settings.md."""

from datetime import timedelta
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from tile_arena.arena.core import environment as env
from tile_arena.bots.user_folders import arena_home
from tile_arena.engine.games import FOLDERS

ARENA_HOME = arena_home()
_DATA = ARENA_HOME / "data"
"""All that the server stores. Only its own user may enter: seeds and authors' code are here."""
ARENA_HOME.mkdir(parents=True, exist_ok=True)
_DATA.mkdir(mode=0o700, exist_ok=True)

ARENA_URL = env.public_address()
REDIS_URL = env.url("REDIS_URL", "redis", "rediss", "unix")
ARENA_LOCKS = _DATA / "locks"
ARENA_NEWS = _DATA / "news"
ARENA_CACHE = _DATA / "unpacked"

ARENA_TICK_SECONDS = env.number("ARENA_TICK_SECONDS", 1, least=0.05)
ARENA_LEASE_SECONDS = env.number("ARENA_LEASE_SECONDS", 30, least=1)
ARENA_SET_SECONDS = env.number("ARENA_SET_SECONDS", 60)
ARENA_MAX_ATTEMPTS = env.integer("ARENA_MAX_ATTEMPTS", 5, least=1)
ARENA_CACHE_MB = env.integer("ARENA_CACHE_MB", 8192)
ARENA_WORKER_MEMORY_MB = env.integer("ARENA_WORKER_MEMORY_MB", 0)
ARENA_MIN_FREE_MB = env.integer("ARENA_MIN_FREE_MB", 0)
ARENA_WEB_PROCESSES = env.integer("ARENA_WEB_PROCESSES", 1, least=1)

ARENA_MAX_BOTS = env.integer("ARENA_MAX_BOTS", 20)
ARENA_MAX_UPLOADS_A_DAY = env.integer("ARENA_MAX_UPLOADS_A_DAY", 100)
ARENA_MAX_STORAGE_MB = env.integer("ARENA_MAX_STORAGE_MB", 5120)
ARENA_MAX_CHALLENGES = env.integer("ARENA_MAX_CHALLENGES", 3)
ARENA_REQUESTS_A_MINUTE = env.integer("ARENA_REQUESTS_A_MINUTE", 1200, least=1)

ARENA_MAX_TABLES = env.integer("ARENA_MAX_TABLES", 1000)
ARENA_MAX_TABLES_A_VISITOR = env.integer("ARENA_MAX_TABLES_A_VISITOR", 3, least=1)
ARENA_MAX_TABLES_AN_ADDRESS = env.integer("ARENA_MAX_TABLES_AN_ADDRESS", 40, least=1)
ARENA_TABLE_HOURS = env.number("ARENA_TABLE_HOURS", 24, least=0.1)
ARENA_TABLE_SEATS = env.integer("ARENA_TABLE_SEATS", 6, least=3)

ARENA_MAX_REMOTE_BOTS = env.integer("ARENA_MAX_REMOTE_BOTS", 500)
ARENA_MAX_SOCKETS_AN_ADDRESS = env.integer("ARENA_MAX_SOCKETS_AN_ADDRESS", 250, least=1)
ARENA_LOBBY_HOST = env.text("ARENA_LOBBY_HOST")
ARENA_LOBBY_PORT = env.integer("ARENA_LOBBY_PORT", 0)

# None is below what a bot gets by default, which trials and challenges use.
ARENA_MAX_LIMITS = {
    "memory_mb": env.integer("ARENA_MAX_MEMORY_MB", 2048, least=2048),
    "start_seconds": env.number("ARENA_MAX_START_SECONDS", 60, least=15),
    "move_seconds": env.number("ARENA_MAX_MOVE_SECONDS", 60, least=5),
    "match_seconds": env.number("ARENA_MAX_MATCH_SECONDS", 1200, least=120),
    "restarts": env.integer("ARENA_MAX_RESTARTS", 10, least=3),
}

ARENA_KEEP_LOGS_DAYS = env.number("ARENA_KEEP_LOGS_DAYS", 0)
ARENA_KEEP_SEASON_LOGS_DAYS = env.number("ARENA_KEEP_SEASON_LOGS_DAYS", 0)
ARENA_KEEP_STDERR_DAYS = env.number("ARENA_KEEP_STDERR_DAYS", 14)
ARENA_KEEP_GUEST_DAYS = env.number("ARENA_KEEP_GUEST_DAYS", 30)
ARENA_KEEP_MATCHES = env.integer("ARENA_KEEP_MATCHES", 20_000, least=1)
ARENA_METRICS_TOKEN = env.text("ARENA_METRICS_TOKEN")

ARENA_SIGN_UP = env.choice("ARENA_SIGN_UP", "invitation", "open", "closed")
ARENA_CONTACT = env.text("ARENA_CONTACT")
ARENA_SMTP_URL = env.url("ARENA_SMTP_URL", "smtp", "smtp+tls", "smtps")
ARENA_WEBHOOK_HOSTS = env.origins("ARENA_WEBHOOK_HOSTS")

DEBUG = env.text("ARENA_DEBUG") == "1"
SECRET_KEY = env.secret_key(_DATA)
DATABASES = {"default": env.database(_DATA)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_public = urlsplit(ARENA_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += env.text("ARENA_ALLOWED_HOSTS").replace(",", " ").split()
if _public.hostname:
    ALLOWED_HOSTS.append(f"[{_public.hostname}]" if ":" in _public.hostname else _public.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
_HTTPS = _public.scheme == "https"
if _HTTPS:
    # The arena itself speaks plain HTTP, so an https address means that a proxy is in front.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    LANGUAGE_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Whether sibling sites are bound to HTTPS too is for the domain's owner to say.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "tile_arena.frontend.web",
    *(f"tile_arena.frontend.web.games.{folder}" for folder in FOLDERS.values()),
    "tile_arena.arena.accounts",
    "tile_arena.arena.notices",
    "tile_arena.arena.bots",
    "tile_arena.arena.matches",
    "tile_arena.arena.ratings",
    "tile_arena.arena.competitions",
    "tile_arena.arena.history",
    "tile_arena.arena.tables",
    "tile_arena.arena.api",
    # Finds the admin modules when the URLs load, so workers and commands never pay for them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "tile_arena.arena.operations.monitoring.middleware.answer_probes",
    "tile_arena.arena.operations.monitoring.middleware.observe_requests",
    "tile_arena.arena.api.errors.refuse_huge_bodies",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.http.ConditionalGetMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "tile_arena.frontend.web.middleware.PageMiddleware",
    "tile_arena.frontend.web.repeated_forms.act_once",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "tile_arena.arena.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
# By name and address together, so that nobody can lock another out, nor one typist a whole club.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_VERBOSE = False
AXES_CLIENT_IP_CALLABLE = "tile_arena.arena.accounts.client_identity.client_address"
AXES_USERNAME_CALLABLE = "tile_arena.arena.accounts.client_identity.attempted_name"
AXES_LOCKOUT_TEMPLATE = "web/accounts/locked.html"
CSRF_FAILURE_VIEW = "tile_arena.frontend.web.returning.csrf_failure"
PASSWORD_RESET_TIMEOUT = 2 * 3600
LOGIN_URL = "/login/"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"

if ARENA_SMTP_URL:
    if not ARENA_URL:
        # A link built from the request's Host header could lead to a stranger's site.
        raise ImproperlyConfigured("ARENA_SMTP_URL needs ARENA_URL, for the links in its mail")
    _smtp = urlsplit(ARENA_SMTP_URL)
    EMAIL_HOST = _smtp.hostname
    EMAIL_PORT = _smtp.port or {"smtp": 25, "smtp+tls": 587, "smtps": 465}[_smtp.scheme]
    EMAIL_HOST_USER = unquote(_smtp.username or "")
    EMAIL_HOST_PASSWORD = unquote(_smtp.password or "")
    EMAIL_USE_TLS, EMAIL_USE_SSL = _smtp.scheme == "smtp+tls", _smtp.scheme == "smtps"
    EMAIL_TIMEOUT = 20
    DEFAULT_FROM_EMAIL = env.text("ARENA_MAIL_FROM", f"arena@{_public.hostname}")

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("tr", "Türkçe")]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
# Served from each app's own folder, so there is no step that collects them.
WHITENOISE_USE_FINDERS = True
STORAGES = {
    "default": env.storage(_DATA),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
# /tmp is often memory, and an upload may be a gibibyte.
FILE_UPLOAD_TEMP_DIR = _DATA / "incoming"
FILE_UPLOAD_TEMP_DIR.mkdir(exist_ok=True)
DATA_UPLOAD_MAX_NUMBER_FILES = 4

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "tile_arena.arena.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticatedOrReadOnly"],
    "DEFAULT_THROTTLE_CLASSES": ["tile_arena.arena.api.authentication.Throttle"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "tile_arena.arena.api.http.AlwaysJson",
    "DEFAULT_PAGINATION_CLASS": "tile_arena.arena.api.pagination.Pages",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "tile_arena.arena.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "tile_arena.arena.api.errors.handle_exception",
    "NUM_PROXIES": env.integer("ARENA_PROXIES", int(_HTTPS)),
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Tile Arena",
    "DESCRIPTION": "Upload bots, follow their matches and standings, and download the logs.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    # Choices are written where they are used, so two fields named `state` cannot clash.
    "POSTPROCESSING_HOOKS": [],
}

_level = env.choice("ARENA_LOG_LEVEL", "warning", "debug", "info", "error", "critical").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "tile_arena.arena.core.logging.TextFormatter"},
        "json": {"()": "tile_arena.arena.core.logging.JsonFormatter"},
    },
    "filters": {"paths": {"()": "tile_arena.arena.core.logging.WithoutPaths"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "filters": ["paths"],
            "formatter": env.choice("ARENA_LOG_FORMAT", "text", "json"),
        }
    },
    "root": {"handlers": ["stderr"], "level": _level},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        # Below this, Celery tells of every tick, and botocore prints its requests' signatures.
        # httpcore prints a redirect's target, which may hold a webhook's secret.
        **{name: {"level": "WARNING"} for name in ("celery", "botocore", "urllib3", "httpcore")},
    },
}

"""Settings for both ways to run. docs/operating/running.md lists the environment variables."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
from csp.constants import NONE, SELF
from django.http.request import split_domain_port

from parley.catalogues import compiled
from parley.environment import checked_base_url, read_environment, stored_secret_key

django_stubs_ext.monkeypatch()

env = read_environment()
PACKAGE_DIR = Path(__file__).resolve().parent

DATA_DIR = Path(env.str("PARLEY_DATA_DIR", "") or "parley-data").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
SECRET_KEY = env.str("PARLEY_SECRET_KEY", "") or stored_secret_key(DATA_DIR)
DEBUG = env.bool("PARLEY_DEBUG", False)

BASE_URL = checked_base_url(env.str("PARLEY_BASE_URL", ""))
# Every route has it in front. Django's script prefix would not reach the threads that run jobs.
SUB_PATH = urlsplit(BASE_URL).path
if SUB_PATH:
    # Other sites on the host must not get our cookies, and may have Django's names for their own.
    SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{SUB_PATH}/"
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "parley_sessionid", "parley_csrftoken"
LOCAL_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = [*LOCAL_HOSTS, *env.list("PARLEY_ALLOWED_HOSTS", default=[])]
if BASE_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(BASE_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [BASE_URL.removesuffix(SUB_PATH)]
IS_PUBLIC = not set(ALLOWED_HOSTS) <= set(LOCAL_HOSTS)
OPEN_PLAYGROUND = env.bool("PARLEY_OPEN_PLAYGROUND", not IS_PUBLIC)
ARRIVALS_A_MINUTE = env.int("PARLEY_ARRIVALS_A_MINUTE", 600)
# Where `serve` last listened, for commands that must tell another host how to answer.
ADDRESS_FILE = DATA_DIR / "address"
METRICS_TOKEN = env.str("PARLEY_METRICS_TOKEN", "")
DATASPACE_ID = env.str("PARLEY_DATASPACE_ID", "")
DATASPACE_TOKEN = env.str("PARLEY_DATASPACE_TOKEN", "")

# `serve` speaks plain HTTP, so an https address means that a proxy stands in front.
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BASE_URL.startswith("https://")
PROXIES = env.int("PARLEY_PROXIES", 1 if SECURE_SSL_REDIRECT else 0)
if SECURE_SSL_REDIRECT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(BASE_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", rf"^{re.escape(SUB_PATH[1:])}/healthz$"]
    # The header binds the whole host, which under a sub-path is somebody else's.
    SECURE_HSTS_SECONDS = 0 if SUB_PATH else 180 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Browsers' preload list takes whole domains for good, which is for a domain's owner to ask.
    SILENCED_SYSTEM_CHECKS = ["security.W004" if SUB_PATH else "security.W021"]

REDIS_URL = env.str("REDIS_URL", "")
EMBEDDED = not REDIS_URL

database: dict[str, Any] = (
    env.db("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "parley.sqlite3"}
)
if database["ENGINE"].endswith("sqlite3"):
    database["OPTIONS"] = {
        # A deferred transaction that later writes fails at once when another writer got in first.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
    # A new connection has to read the schema, and the last one to close copies the log into the file.
    database["CONN_MAX_AGE"] = None
    database["ENGINE"] = "parley.sqlite"
else:
    # A worker has many more threads than PostgreSQL has connections to give.
    pool = {"min_size": 1, "max_size": env.int("PARLEY_DATABASE_CONNECTIONS", 16)}
    # Left alone, the pool tries ever more rarely, and so doubles the length of an outage.
    retrying = {"timeout": 5, "reconnect_timeout": 3, "reconnect_failed": lambda pool: pool.check()}
    database["OPTIONS"] = {**database.get("OPTIONS", {}), "pool": pool | retrying, "prepare_threshold": 2}
    database["ENGINE"] = "parley.postgres"
DATABASES = {"default": database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHANNEL_LAYERS = {"default": {"BACKEND": "parley.events.layers.LocalLayer"}}

# Rate limits, and pages that may be a little old.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}

INSTALLED_APPS = [
    "parley",
    "unfold",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_typer",
    "ninja",
    "parley.admin_guard",
    "parley.people",
    "parley.jobs",
    "parley.events",
    "parley.live",
    "parley.llm",
    "parley.health",
    "negotiation",
    "negotiation.pairs",
    "negotiation.arena",
    "support_agent",
    "mediation",
    "odrl",
    "odrl.dataspace",
    "studies",
    "studies.lobby",
    "studies.pay",
    "studies.prolific",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "parley.static_files.StaticFilesMiddleware",
    "parley.content_policy.ContentPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "studies.languages.LanguageMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "parley.admin_guard.middleware.AdminGuardMiddleware",
    "axes.middleware.AxesMiddleware",
]
# The admin form of a survey with all the questions that a step allows has about 1,500.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
ROOT_URLCONF = "parley.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel holds the templates inside the package; a checkout has them beside it.
        "DIRS": [PACKAGE_DIR / "templates", PACKAGE_DIR.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = f"{SUB_PATH}/static/"
WHITENOISE_USE_FINDERS = True
# An address with no edition in it can mean another file after an upgrade.
WHITENOISE_MAX_AGE = 0
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "parley.static_files.EditionStorage"},
}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "object-src": [NONE],
        "frame-ancestors": [NONE],
    }
}

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "parley.people.addresses.client_address"
AXES_LOCKOUT_TEMPLATE = "parley/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False

LANGUAGE_CODE = env.str("PARLEY_LANGUAGE", "en")
LOCALE_PATHS = [DATA_DIR / "locale", compiled(DATA_DIR)]
TIME_ZONE = env.str("PARLEY_TIME_ZONE", "UTC")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": env.str("PARLEY_LOG_LEVEL", "WARNING")},
    "loggers": {"django.request": {"level": "ERROR"}},
}

UNFOLD = {
    "SITE_TITLE": "Parley",
    "SITE_HEADER": "Parley",
    "SITE_SYMBOL": "handshake",
    "SITE_URL": f"{SUB_PATH}/play/",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}parley/icon.svg"}],
    "STYLES": [f"{STATIC_URL}parley/admin.css"],
    "SCRIPTS": [f"{STATIC_URL}parley/admin.js"],
    "DASHBOARD_CALLBACK": "parley.admin_menu.home",
    "SIDEBAR": {"navigation": "parley.admin_menu.navigation"},
    "COLORS": {
        "primary": {
            str(shade): f"oklch({lightness}% {chroma} 190)"
            for shade, lightness, chroma in [
                (50, 98, 0.014),
                (100, 95, 0.04),
                (200, 91, 0.07),
                (300, 85, 0.1),
                (400, 77, 0.11),
                (500, 66, 0.11),
                (600, 50, 0.085),
                (700, 44, 0.075),
                (800, 38, 0.065),
                (900, 33, 0.055),
                (950, 25, 0.04),
            ]
        }
    },
}

# The extension points. docs/extending/extending.md describes what each entry must offer.
PARLEY_DOMAINS = {
    "additive": "negotiation.domains.additive.AdditiveDomain",
    "points": "negotiation.domains.native.NativeDomain",
    "odrl": "odrl.desk.domain.ODRLDomain",
    "dataspace": "odrl.dataspace.domain.DataspaceDomain",
}
PARLEY_PARTNERS = [
    "negotiation.partners.catalogue.BUILT_IN",
    "odrl.desk.partner.STRATEGIES",
    "odrl.dataspace.players.STRATEGIES",
    *env.list("PARLEY_EXTRA_PARTNERS", default=[]),
]
PARLEY_SCENARIO_SOURCES = [
    ("Add one in points, with prices or items", "admin:negotiation_scenario_add_points"),
    ("Import a zip", "admin:negotiation_scenario_import"),
    ("Upload ODRL policies", "odrl-scenario-upload"),
]
PARLEY_DESK_PANELS = {
    "assistant": "support_agent.panel.AssistantPanel",
    "pair": "negotiation.pairs.panel.PairPanel",
    "preparation": "studies.steps.seating.PreparationPanel",
}
PARLEY_DESK_TOOLS = [
    "negotiation.tools.reference.ScenarioTool",
    "negotiation.tools.reference.PreferencesTool",
    "negotiation.tools.reference.PastResultsTool",
    "negotiation.tools.plots.UtilityPlot",
    "negotiation.tools.plots.OutcomePlot",
    "negotiation.tools.plots.ValueHistogram",
    "negotiation.tools.plots.ParetoView",
    "negotiation.tools.history.TraceTool",
    "negotiation.tools.history.PartnerPrioritiesTool",
    "negotiation.tools.generators.UtilityBandSelector",
    "negotiation.tools.generators.RandomOfferGenerator",
    "negotiation.tools.generators.LLMOfferGenerator",
    *env.list("PARLEY_EXTRA_DESK_TOOLS", default=[]),
]
PARLEY_MODEL_CHECKS = {
    "assistant": "support_agent.model_check.AssistantCheck",
    "partner": "negotiation.model_check.PartnerCheck",
    "party": "mediation.model_check.PartyCheck",
    "mediator": "mediation.model_check.MediatorCheck",
    "judge": "mediation.model_check.JudgeCheck",
}
PARLEY_STEP_KINDS = [
    "studies.steps.consent.Consent",
    "studies.steps.texts.Instructions",
    "studies.pay.step.BonusStep",
    "studies.steps.comprehension.Comprehension",
    "studies.steps.survey.Survey",
    "studies.steps.rounds.Practice",
    "studies.steps.rounds.Rounds",
    "studies.steps.league.League",
    "studies.steps.lobby.Lobby",
    "studies.steps.pair.Pair",
    "studies.steps.room.Room",
    "studies.feedback.step.FeedbackStep",
    "studies.steps.wave.Wave",
    "studies.steps.texts.Debrief",
]
PARLEY_EXPORT_TABLES = [
    f"studies.exports.{table}"
    for table in (
        *(
            "participants.PARTICIPANTS",
            "sessions.SESSIONS",
            "moves.MOVES",
            "assistant.CHAT",
            "assistant.ADVICE",
        ),
        *("lobby.LOBBY", "rooms.ROOMS", "rooms.ROOM_TURNS", "events.EVENTS", "answers.ANSWERS"),
        *("llm_calls.LLM_CALLS", "payments.PAYMENTS", "feedback.FEEDBACK"),
    )
]
# The rows by which a browser may open something, each with the field that holds its scope.
PARLEY_GUEST_ROWS = {
    "events.Listener": "stream__scope",
    "live.Notice": "scope",
    "negotiation.Seat": "session__scope",
    "pairs.Attendance": "session__scope",
    "mediation.RoomSeat": "room__scope",
}
PARLEY_MEDIATORS: dict[str, str] = env.dict("PARLEY_MEDIATORS", default={})
# The paths by which newcomers arrive. In a rush, they wait.
PARLEY_ENTRANCES = r"/study/[^/]+/(link/[^/]+/)?"
PARLEY_API_ROUTERS = ["negotiation.api.routes.router", "studies.api.router"]
PARLEY_SCOPE_LANGUAGE = "studies.languages.language_in"
PARLEY_SHARED_SCOPES = ["studies.sharing.shared_scopes"]

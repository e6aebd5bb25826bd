"""Telling the files that hold an author's secrets, by their names or their content."""

import re
from json import detect_encoding
from pathlib import Path

from pathspec import GitIgnoreSpec

from tile_arena.bots.packaging.manifest import SOURCE_SUFFIXES

_ENVIRONMENT = """
    .env* *.env *.env.txt .flaskenv .dev.vars !*.example !*.sample !*.template
"""
_KEYS = """
    id_rsa* id_dsa* id_ecdsa* id_ed25519* !id_*.pub *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx
"""
_CREDENTIALS = """
    .ssh/ .gnupg/ .aws/ .azure/ .kube/ .kaggle/ .secrets **/.docker/config.json
    **/.config/gcloud/ **/.config/gh/ **/.cargo/credentials.toml **/*huggingface/*token
    **/*huggingface/stored_tokens **/.gem/credentials .netrc _netrc .npmrc .pypirc .git-credentials
    .pgpass .my.cnf .s3cfg .boto .htpasswd .vault-token .token .*_history rclone.conf kubeconfig
    *.tfstate *.tfstate.backup kaggle.json client_secret*.json service[_-]account*.json
    token.json token.txt api[_-]key.txt credentials.json credentials.y*ml credentials.toml
    credentials.ini credentials.txt secrets.json secrets.y*ml secrets.toml secrets.ini secrets.txt
    credentials !credentials/ /secrets logins.json secret-key
"""
_BY_NAME = [GitIgnoreSpec.from_lines(text.split()) for text in (_ENVIRONMENT, _KEYS, _CREDENTIALS)]
_KEY = re.compile(
    rb"""(^[ \t]*|"private_key": *")-----BEGIN [A-Z0-9 ]*PRIVATE KEY"""
    rb"|^PuTTY-User-Key-File-|^AGE-SECRET-KEY-1|^(export )?(?i:aws_secret_access_key) *=",
    re.MULTILINE,
)
_TOKEN = re.compile(
    rb"\b(t[ab]_[0-9a-f]{48}"  # an arena's; then GitHub, GitLab, Hugging Face, PyPI, LLM services
    rb"|(gh[pousr]_|github_pat_|glpat-|hf_|pypi-|sk-(proj-|ant-)?)"
    rb"(?=[\w-]{0,20}[a-z][A-Z])[\w-]{32,255})\b"  # in mixed case, unlike names and placeholders
)
_PUBLIC = re.compile(rb"-----BEGIN (CERTIFICATE|[A-Z ]*PUBLIC KEY)")
_CODE = (*SOURCE_SUFFIXES, ".h", ".hpp", ".ts", ".go", ".rs", ".sh", ".md")
"""Libraries quote sample keys in their code and manuals, so only a token counts there."""
_HEAD = 64 << 10


def has_secret_name(name: str) -> bool:
    """`name` is a path within the bot's folder. A folder's ends with a slash."""
    return any(names.match_file(name.lower()) for names in _BY_NAME)


def holds_secret(file: Path) -> bool:
    """Whether a regular file is a private key or holds a token, whatever it is called."""
    suffix = file.suffix.lower()
    with file.open("rb") as opened:
        head = opened.read(_HEAD)
    if suffix in (".pem", ".key") and not _PUBLIC.search(head):
        return True
    head = head.decode(detect_encoding(head), "replace").encode()
    is_code = suffix in _CODE or head.startswith(b"#!")
    return b"\0" not in head and bool(_TOKEN.search(head) or (not is_code and _KEY.search(head)))

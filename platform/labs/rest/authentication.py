"""API tokens."""

from django.db.models.functions import Now
from drf_spectacular.contrib.knox_auth_token import KnoxTokenScheme
from knox import auth
from knox.crypto import hash_token
from rest_framework.exceptions import AuthenticationFailed

from labs.compiled import Compiled, Given
from labs.models import Token, User

_valid_tokens = Compiled(
    Token.objects.filter(digest=Given("digest"), expiry__gt=Now(), user__is_active=True).select_related("user")
)


class TokenAuthentication(auth.TokenAuthentication):
    def authenticate_credentials(self, token: bytes) -> tuple[User, Token]:
        """One query, by the token's hash. Knox's own also reads the person's other tokens on every request."""
        for found in _valid_tokens(digest=hash_token(token.decode("latin-1"))):
            return found.user, found
        raise AuthenticationFailed("The token is wrong, has expired, or was revoked.")


class TokenScheme(KnoxTokenScheme):
    target_class = f"{__name__}.TokenAuthentication"

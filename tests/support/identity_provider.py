"""An OpenID Connect provider on loopback. It insists on PKCE and the client's secret, and spends each code once."""

import base64
import hashlib
import html
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT, SECRET = "holdshort-console", "the-clients-secret"
KEY = RSAKey.generate_key(2048, {"kid": "one"})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        if address.path == "/authorize":
            back = html.escape(provider.approve(self.path))
            self.send(f'<!doctype html><title>Provider</title><a href="{back}">It is me</a>', kind="text/html")
        elif address.path == "/userinfo":
            self.send({"sub": provider.person["sub"], **provider.userinfo})
        else:
            self.send({"keys": [KEY.as_dict(private=False)]} if address.path == "/keys" else provider.metadata)

    def do_POST(self):
        provider = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = provider.codes.pop(form["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest())
        if (
            self.headers["Authorization"] != f"Basic {base64.b64encode(f'{CLIENT}:{SECRET}'.encode()).decode()}"
            or asked.get("code_challenge") != proof.decode().rstrip("=")
            or asked["redirect_uri"] != form["redirect_uri"]
        ):
            self.send({"error": "invalid_grant"}, 400)
            return
        now = int(time.time())
        claims = {"iss": provider.url, "aud": CLIENT, "iat": now, "exp": now + 300, "nonce": asked["nonce"]}
        token = jwt.encode({"alg": "RS256", "kid": "one"}, claims | provider.person, provider.key)
        self.send({"access_token": "opaque", "token_type": "Bearer", "id_token": token})

    def send(self, body, status=200, kind="application/json"):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class IdentityProvider(ThreadingHTTPServer):
    """`person` holds the claims of whoever signs in next, and may override the token's own."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        # Not 127.0.0.1, so that a browser sees another site, and holds cookies back as it would in real use.
        self.url = f"http://localhost:{self.server_port}"
        self.person = {"sub": "1", "preferred_username": "ada", "groups": ["staff", "sre"]}
        self.codes, self.userinfo, self.key = {}, {}, KEY
        paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "userinfo_endpoint": "userinfo"}
        self.metadata = {key: f"{self.url}/{path}" for key, path in {**paths, "jwks_uri": "keys"}.items()}
        self.metadata["issuer"] = self.url
        settings = {"ISSUER": self.url, "CLIENT_ID": CLIENT, "CLIENT_SECRET": SECRET, "NAME": "Example ID"}
        groups = {"ADMIN_GROUPS": "gate-admins", "OPS_GROUPS": "platform, sre", "REVIEWER_GROUPS": "support"}
        self.variables = {f"HOLDSHORT_OIDC_{name}": value for name, value in (settings | groups).items()}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def approve(self, address):
        """Where the browser is sent back to."""
        asked, code = dict(parse_qsl(urlsplit(address).query)), secrets.token_hex()
        self.codes[code] = asked
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

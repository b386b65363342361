"""A minimal OpenID Connect provider on loopback: discovery, keys, and a token endpoint that checks PKCE."""

import base64
import hashlib
import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa


def new_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.key = f"http://127.0.0.1:{self.server_port}", new_key()

    def grant(self, authorization_url, claims, key=None):
        """Does what the person's consent would, and returns the address that they are sent back to."""
        asked = dict(parse_qsl(urlsplit(authorization_url).query))
        now = int(time.time())
        standard = {"iss": self.url, "aud": asked["client_id"], "nonce": asked["nonce"], "iat": now, "exp": now + 60}
        self.id_token = jwt.encode(standard | claims, key or self.key, "RS256", headers={"kid": "1"})
        self.challenge = asked["code_challenge"]
        return f"{asked['redirect_uri']}?{urlencode({'code': 'code', 'state': asked['state']})}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = self.server.url
        if self.path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(self.server.key.public_key(), as_dict=True)
            self.answer({"keys": [{**key, "kid": "1"}]})
        else:
            endpoints = {"authorization_endpoint": f"{url}/authorize", "token_endpoint": f"{url}/token"}
            self.answer({"issuer": url, "jwks_uri": f"{url}/keys", **endpoints})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        tokens = {"access_token": "token", "token_type": "Bearer", "id_token": self.server.id_token}
        self.answer(tokens if challenge.decode() == self.server.challenge else {"error": "invalid_grant"})

    def answer(self, body):
        self.send_response(400 if "error" in body else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

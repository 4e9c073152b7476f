"""Makes the one certificate that every member of a cluster holds.

Dask sends pickles, so any member can run code on any other, and separate identities would
separate nothing. The certificate signs itself, and each end accepts only that same one.
"""

from __future__ import annotations

import os
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from hearts_referee.errors import InputError

_LIFE = timedelta(days=5 * 365)


def make_certificate(path: Path) -> None:
    """Writes a private key and its certificate to a new file that only its owner can read."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Hearts Arena cluster")])
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))  # for machines whose clocks are behind
        .not_valid_after(now + _LIFE)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(private + certificate.public_bytes(pem))
    except FileExistsError:
        raise InputError(f"{path} already exists. To replace it, delete it first.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None

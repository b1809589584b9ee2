"""What is taken for a credential, and what only looks like one."""

import pytest
from support import token

from memory_guardian.text.secrets import find_secrets

RANDOM = token("", 32)


@pytest.mark.parametrize("label", ["api_key", "Access token", "CLIENT_SECRET", "SUPABASE_SERVICE_KEY"])
def test_a_random_value_under_a_private_label_is_a_secret(label):
    assert [secret.value for secret in find_secrets(f"{label}: {RANDOM}")] == [RANDOM]


@pytest.mark.parametrize(
    "label", ["PUBLIC_KEY", "SUPABASE_ANON_KEY", "RECAPTCHA_SITE_KEY", "next_page_token"]
)
def test_the_same_value_under_a_public_label_is_none(label):
    assert find_secrets(f"{label}: {RANDOM}") == []

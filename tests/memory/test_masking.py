import pytest

from memory.masking import CARD_MASK, SECRET_MASK, holds_secret, mask_secrets

# Keys are put together here, so that no secret scanner takes this file for a leak.
RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
PEM = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{RANDOM}\n{RANDOM}"
PREFIXES = ["dbk_", "sk-", "sk-proj-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "xoxb-1", "AIza", "hf_"]


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        *[("Use {} for now.", prefix + RANDOM) for prefix in PREFIXES],
        ("我的密钥{}别外传", "sk-" + RANDOM),
        ("id {}", "AKIA" + "ABCDEFGH12345678"),
        ("cookie {};", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("Here:\n{}\nThanks", PEM + "\n-----END RSA PRIVATE KEY-----"),
        ("Clipped: {}\nand so on", PEM),
        ("postgres://app:{}@db.example.com:5432/shop", "p@ss:w0rd"),
        ("redis://:{}@localhost", "swordfish"),
        ("https://hooks.slack.com/services/{}", "T000/B000/" + RANDOM),
        ("Authorization: Bearer {}", RANDOM),
        ("export AWS_SECRET_ACCESS_KEY={}", RANDOM + "/+x"),
        ("https://example.com/a?token={}&page=2", RANDOM),
        ("My API key is {}.", RANDOM),
        ("My password is {}.", "hunter2"),
        ("my password is {} and my name is Bo", "swordfish"),
        ("The password for the staging box is {} until Friday", "Tr0ub4dor&3"),
        ("I changed my password to {}", "Summer2026!"),
        ('The passphrase is "{}".', "correct horse battery staple"),
        ('{{"password": "{}", "user": "bo"}}', "swordfish"),
        ("DB_PASSWORD={}\nDB_HOST=db", "swordfish"),
        ("**Password:** {}", "hunter2"),
        ("My PIN is {}", "4821"),
        ("我的密码是{}，别告诉别人", "abc12345"),
        ("密码：{}", "swordfish"),
        ("パスワードは{}です", "sakura2026"),
        ("パスワードは「{}」です", "ひみつのことば"),
    ],
)
def test_a_credential_is_masked_and_the_rest_stays(sentence, secret):
    masked = sentence.format(SECRET_MASK)
    assert mask_secrets(sentence.format(secret)) == masked
    assert mask_secrets(masked) == masked
    assert holds_secret(sentence.format(secret))
    assert holds_secret(masked)


@pytest.mark.parametrize(
    ("sentence", "number"),
    [
        ("Pay with {}.", "4111111111111111"),
        ("{} 12/28", "4111 1111 1111 1111"),
        ("{}", "4111 1111 1111 1111 123"),
        ("card:{}", "5555-5555-5555-4444"),
        ("Amex {}", "3782 822463 10005"),
        ("卡号{}，谢谢", "6205500000000000004"),
        ("番号は{}です", "３５３０ １１１３ ３３３０ ００００"),
        ("For that order, use {}", "4242424242424242"),
    ],
)
def test_a_card_number_is_masked(sentence, number):
    assert mask_secrets(sentence.format(number)) == sentence.format(CARD_MASK)


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, row 41111111-1111-1111-a456-426614174000",
        "at 1714585031148, 1714585031148505 or 20260302091400; ratio 0.4111111111111111",
        "4111111111111112 fails the checksum",
        "Order number 4111111111111111, 订单号：4111111111111111, 注文番号は4111111111111111",
        "pip install sk-learn-compatible-estimators for the task-0123456789abcdefghijklmn",
        "My password is wrong. The password is stored in the vault. Your password is too short!",
        "The password is case-sensitive, and the password is 12-16 characters. Enter the password to log in.",
        "I forgot my password to Netflix.",
        "密码是什么？密码是8-16位。パスワードは忘れました。",
        'password = request.POST["password"]; login(password=password); password: str',
        "PASSWORD=${DB_PASSWORD} postgres://app:<password>@db api_key = os.environ['KEY_2026']",
        "https://example.com:8443/a@b, mailto:bo@example.com, max_tokens=4000, the token is expired",
        "Bearer authentication is used. The secret is patience. Pin to v1.2.3, the pin is GPIO17.",
        "Keys begin with -----BEGIN PRIVATE KEY----- in that format.",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask_secrets(text) == text
    assert not holds_secret(text)

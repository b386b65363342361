import pytest

from memory.language.masking import holds_secret, mask_secrets
from memory.language.masking.cards import CARD_MASK
from memory.language.masking.credentials import SECRET_MASK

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


# Each number here passes a card's checksum and begins as a card's does.
LISTS = [
    "Open ports 5173 5432 6379 8000",
    "5173 5432 6379 8000",
    "开放端口 5173 5432 6379 8000",
    "ポート ５１７３ ５４３２ ６３７９ ８０００ を開ける",
    "Ports that the staging box needs: {list}",
    "The server listens on {list}",
    "Open {list} ports in the firewall",
    "{list} 这几个端口",
    "Prices in yen were {list}.",
    "Graphics card prices: {list}",
    "各店的价格分别是{list}",
    "今月の売上は {list} でした",
    "{list}円",
    "PIDs {list}",
    "Invoice numbers: {list}",
    "Room numbers {list}",
    "Call extensions {list}",
    "电话 {list}",
    "Years 2300 2400 2500 2606",
    "4500 4800 5200 5700",
    "4101 4102 4103 4108",
    "{list} 7719",
    "Q1   Q2   Q3   Q4\n{list}\n4520 3810 2975 6105",
    "north 3117 2260 1984 2071\nsouth {list}",
    '{{"orderId": {long}, "trace_id": "{long}"}}',
    "User ids: 1000000000000001, {long}, {long}",
    "ids = [{long}]",
    "{long}\n4532871364290016\n4532871364290017",
    "timestamp={long}",
    "时间戳：{long}",
    "会員番号は{long}です",
    "tel +{long}",
    "barcode 30569309025904",
]


@pytest.mark.parametrize("text", LISTS)
def test_other_numbers_are_not_taken_for_a_card(text):
    text = text.format(list="4532 8713 6429 1750", long="4532871364291750")
    assert mask_secrets(text) == text


@pytest.mark.parametrize("number", ["4532 8713 6429 1750", "4532-8713-6429-1750", "4532871364291750"])
@pytest.mark.parametrize(
    "sentence",
    [
        "{}",
        "{} 12/28",
        "{} 1228 321",
        "1. {}\n2. {}",
        "{} {}",
        "Here it is: {}, thanks",
        "The prices are fine, use {}",
        "Pay for the rooms with {}",
        "Book the rooms on {} exp 12/28",
        "My phone died so here is {}",
        "Credit card ID: {}",
        "Same as last time: {} 94103",
        "For those prices use {}",
        "Use this for the tickets: {}",
        "Card numbers: {}",
        "Ports 5173 5432 6379 8000 are open. My Visa is {}",
        "Cards:\n4111 1111 1111 1112\n{}",
        "Mei Tanaka\n090 1234 5678\n{}",
        "name,card\nMei,{}",
        "价格没问题，用{}付款",
        "信用卡号码是{}",
        "クレジットカード番号は{}です",
        "この注文は{}で支払います",
    ],
)
def test_a_card_is_masked_among_other_words_and_numbers(sentence, number):
    assert mask_secrets(sentence.replace("{}", number)) == sentence.replace("{}", CARD_MASK)


@pytest.mark.parametrize(
    "number",
    [
        "4532.8713.6429.1750",
        "4532  8713  6429  1750",
        "4532 - 8713 - 6429 - 1750",
        "４５３２ー８７１３ー６４２９ー１７５０",
        "45328713 64291750",
        "4222222222222",
        "6759 6498 2643 8453",
    ],
)
def test_a_labelled_card_is_masked_however_it_is_grouped(number):
    assert mask_secrets(f"Card number: {number}.") == f"Card number: {CARD_MASK}."


@pytest.mark.parametrize(
    "text",
    [
        "def login(user: bytes, password: bytes) -> None:",
        "password: SecretStr\ninclude_password: bool = True\n",
        "token = base64.b64encode(raw).decode()\ntoken = b64encode(raw)\nsecret_key=hashlib.sha256(seed)",
        "access_token = oauth2_settings.SERVER_TOKEN",
        "username, password = credentials",
        "connect({ password: dbPassword, user })",
        "$password = $user->password; password: user?.password",
        'password = input("Password: "); print("ok")',
        'getpass("Password: ", stream="tty")',
        '{"forgotPassword": "Forgot your password?", "password": "パスワード"}',
        "password: !secret db\nPASSWORD=$db_password\nPASSWORD=%DB_PASS%\nSET password = :password",
        "DB_PASSWORD=${DB_PASSWORD:?required}",
        "The password is `DB_PASSWORD` in the environment.",
        "private_key: certs/server2024.pem\nsecret: arn:aws:secretsmanager:eu-west-1:123456789012:secret:db",
        "postgres://user:password@host/name, smtp://USER:SMTP_PASS@host",
        "http://localhost:3000?email=bo@example.com docker://alpine:3.19@sha256:abc",
        '"""Checks that the password is correct."""',
        "Password: HTTP Basic, as set by the proxy.",
        "パスワードは1Passwordに保存。パスワードをBitwardenで管理。パスワードは.envにある。密码是AES256加密的。",
        "パスワードは「設定」から変更できます。",
        "Pin to 1024 for now.",
    ],
)
def test_code_and_documentation_are_left_alone(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize(
    "sentence",
    ["password = {}", "password: {}", "login(password='{}')", "amqp://app:{}@host", "My password is {}."],
)
@pytest.mark.parametrize("secret", ["SuperSecret", "$ecret123", "Password123", "Abc1(xyz9", "hunter2.go1", "1234"])
def test_a_password_that_is_a_little_like_code_is_masked(sentence, secret):
    assert mask_secrets(sentence.format(secret)) == sentence.format(SECRET_MASK)


@pytest.mark.parametrize("sentence", ["log in as admin, pw: {}", "ID: kai / PW：{}", "WiFi密码{}", "パスワード{}です"])
def test_a_tersely_labelled_password_is_masked(sentence):
    assert mask_secrets(sentence.format("Winter2024x")) == sentence.format("[masked secret]")


@pytest.mark.parametrize("text", ["密码8位以上", "pw = getpass()", "npw: 12345678", "パスワード12文字以上"])
def test_talk_of_a_password_is_left_alone(text):
    assert mask_secrets(text) == text


def test_what_was_there_before_an_edit_stays():
    before = "My password is hunter2. Card 4111 1111 1111 1111."
    edited = mask_secrets(f"{before} The PIN is 4821, for 4242424242424242.", known=before)
    assert edited == f"{before} The PIN is {SECRET_MASK}, for {CARD_MASK}."


def test_a_megabyte_of_digits_is_no_token():
    """It would take hours if each digit were a new start."""
    text = "Bearer " + "1" * 1_000_000
    assert mask_secrets(text) == text

"""These are the texts of the fictional tea shop. Its conversations are in conversations.toml."""

from memory.notes.tags import ALWAYS_LOAD

PERSONAL_NOTES = {
    "How I work": (
        [ALWAYS_LOAD],
        "- Give me the short version first.\n- Prices are in euros, with tax.\n- Ask before you change anything that "
        "customers see.\n\nThis quarter's aims are in [[Goals]].\n",
    ),
    "Goals": (["planning"], "- [x] Choose a payment provider\n- [ ] Ship the new checkout\n- [ ] Open in Japan\n"),
}
SHARED_NOTES = {
    "checkout/Checkout brief": (
        [ALWAYS_LOAD, "checkout"],
        "Too many customers give up at the address form, so the new checkout is one page.\n\n## Rules\n\n"
        "- Guests can pay without an account.\n- Card details never reach our servers; see [[Payment methods]].\n"
        "- Write every message as in [[Tone of voice]].\n\n## Status\n\nDesign is under review.\n",
    ),
    "checkout/Payment methods": (
        ["checkout"],
        "| Market | Methods |\n|---|---|\n| Europe | Card, SEPA |\n| [[日本向けの配送\\|Japan]] | Card, konbini |\n"
        "| [[中国市场上线计划\\|China]] | Alipay, WeChat Pay |\n\nRefunds go back the way that the money came.\n",
    ),
    "handbook/Tone of voice": (
        ["handbook"],
        "Write as you would speak across the counter: warm, brief and exact.\n\n"
        "> Steep for two minutes at 70 °C.\n\nWe make **no health claims** about tea.\n",
    ),
    "markets/日本向けの配送": (["japan"], "国内倉庫から発送し、通常は二日で届く。抹茶は夏の間、クール便で送る。\n"),
    "markets/中国市场上线计划": (["china"], "先在上海试运营，首批上架十二款茶。付款方式见 [[Payment methods]]。\n"),
}

# A fictional meeting.
KICKOFF = [
    ("demo", "Half of the people who reach the address form never pay. I propose one page for the whole checkout."),
    ("demo-teammate", "Agreed, as long as guests can still buy without making an account."),
    ("demo", "Then it is decided: one page, and guest checkout stays."),
    ("demo-teammate", "日本ではコンビニ払いが必要です。"),
    ("demo-teammate", "中国的顾客希望用支付宝或微信支付。"),
]

# Days ago, kind and text. The second ends the first.
MEMORIES = [
    (90, "fact", "I live in Hamburg."),
    (20, "fact", "I moved to Berlin."),
    (40, "fact", "我们团队一共十二个人。"),
    (30, "milestone", "The shop passed 1,000 subscribers in its first year."),
    (12, "lesson", "バックアップを試していなかったせいで復旧に丸一日かかった。"),
]

DECISIONS = (
    "For the Osaka pop-up we decided to rent the stall for 12 days.",
    "For the Osaka pop-up we decided to bring 40 tins of hojicha.",
    "For the Osaka pop-up we decided not to take cash.",
    "春茶礼盒决定定价 268 元。",
    "春茶礼盒决定不用塑料包装。",
    "抹茶の定期便は月に2回届けることにしました。",
    "抹茶の定期便は送料を取らないことにしました。",
)

TURNS = {
    "How can customers in Japan pay?": "By card, or at a konbini.",
    "Which cities order most?": "Berlin leads with 310 orders, then Amsterdam and Lyon.",
}
# Days ago, and the query. Two of them find nothing.
RECALLS = [
    (12, "Is guest checkout staying?"),
    (11, "Rules for card details"),
    (9, "Tone of voice"),
    (9, "Forklift insurance"),
    (8, "Payment methods in China"),
    (5, "抹茶の配送"),
    (5, "Goals this quarter"),
    (4, "Parking permits"),
    (2, "Abandoned carts"),
    (2, "Revenue without VAT"),
    (1, "Konbini payments"),
]

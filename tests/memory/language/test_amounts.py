import pytest

from memory.language.amounts import read_amount

AMOUNTS = """
£62 | | 62 GBP
62 quid | | 62 GBP
$1,200.50 | | 1200.5 USD
€8,50 | | 8.5 EUR
1.200,50 € | | 1200.5 EUR
$40 CAD | | 40 CAD
$1.5m | | 1500000 USD
forty euros | | 40 EUR
two hundred and fifty-five dollars | | 255 USD
a hundred bucks | | 100 USD
four pounds fifty | | 4.5 GBP
3 pounds | I lost 3 pounds | 3 lb
80p | | 0.8 GBP
1.2k | | 1200
£5k | I ran up a debt | 5000 GBP
5k | I ran a 5k | 5 km
10k steps | I walked 10k steps | 10000 steps
6,200 steps | | 6200 steps
two point five miles | | 2.5 mi
28 min | | 28 min
1h 30m | | 1.5 h
an hour and a half | | 1.5 h
half an hour | | 0.5 h
24:30 | | 24.5 min
85 | | 85
3 glasses | | 3 glass
about 40 Pages | | 40 page
2 berries | | 2 berry
380块 | | 380 CNY
三百五 | | 350
三百零五元 | | 305 CNY
两万三 | | 23000
三块五 | | 3.5 CNY
十五公里 | | 15 km
5千米 | | 5 km
三点五公里 | | 3.5 km
一个半小时 | | 1.5 h
3斤 | | 3 斤
1.2万步 | | 12000 steps
¥980 | 午饭花了¥980 | 980 CNY
￥９８０ | ランチは￥９８０でした | 980 JPY
1万2千円 | | 12000 JPY
1万2000円 | | 12000 JPY
千円 | | 1000 JPY
5キロ | 今朝5キロ走った | 5 km
2キロ | 走って2キロ痩せた | 2 kg
1時間半 | | 1.5 h
"""


@pytest.mark.parametrize("row", AMOUNTS.strip().splitlines())
def test_an_amount(row):
    words, context, expected = (cell.strip() for cell in row.split("|"))
    value, unit = read_amount(words, context=context)
    assert f"{value} {unit}".strip() == expected


@pytest.mark.parametrize("words", ["", "£", "a lot", "some euros", "9" * 30, "9" * 500])
def test_no_amount(words):
    assert read_amount(words) is None

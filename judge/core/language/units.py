"""Converting between units of one kind."""

import re

# Each kind lists its units with their sizes. A star marks those that data often uses without saying so.
_KINDS = (
    "*m meter metre 米=1; *km kilometer kilometre 公里 千米=1e3; *cm centimeter centimetre 厘米=0.01;"
    " mm millimeter millimetre 毫米=1e-3; mi mile 英里=1609.344; ft feet foot 英尺=0.3048; inch inche 英寸=0.0254;"
    " yd yard=0.9144; nmi 海里=1852",
    "*g gram 克=1; *kg kilo kilogram 公斤 千克=1e3; mg milligram 毫克=1e-3; mcg microgram 微克=1e-6;"
    " t tonne ton 吨=1e6; lb pound 磅=453.592; oz ounce 盎司=28.3495; 斤=500",
    "*l liter litre 升=1; *ml milliliter millilitre 毫升=1e-3; gal gallon 加仑=3.78541; m3 cubic 立方=1e3",
    "*m/s mps=1; *km/h kph kmh=0.277778; mph=0.44704; kn kt knot=0.514444",
    "*ms millisecond 毫秒=1e-3; *s sec second 秒=1; *min minute 分钟=60; h hr hour 小时=3600; day 天=86400;"
    " week 周=604800; month 个月=2629800; year 年=31557600",
    "*b byte 字节=1; *kb kib=1e3; *mb mib=1e6; gb gib=1e9; tb tib=1e12",
    "*b byte 字节=1; *kb kib=1024; *mb mib=1048576; gb gib=1073741824; tb tib=1099511627776",
    "bps=1; kbps=1e3; mbps=1e6; gbps=1e9",
    "wh=1; kwh 度 度电=1e3; mwh=1e6; gwh=1e9",
    "w watt 瓦=1; kw kilowatt 千瓦=1e3; mw megawatt 兆瓦=1e6; hp horsepower=745.7",
    "m2 sqm 平方=1; ha hectare 公顷=1e4; acre 英亩=4046.86; 亩=666.667; sqft=0.092903; km2=1e6",
    "pa=1; hpa mbar=100; kpa=1e3; bar=1e5; psi=6894.76",
    "kcal calorie 千卡=4.184; kj 千焦=1",
)
_SIZES = [
    {name: float(size) for unit in kind.split(";") for names, size in [unit.split("=")] for name in names.split()}
    for kind in _KINDS
]
_NAMES = {name.lstrip("*") for sizes in _SIZES for name in sizes}
_WORD = re.compile(r"[A-Z]?[a-z]{1,12}+[23]?|[A-Z]{1,12}+")


def units_in(text: str) -> set[str]:
    words = {word.lower() for word in set(_WORD.findall(text))}
    named = _NAMES & (words | {word.removesuffix("s") for word in words} | {word.rstrip("23") for word in words})
    return named | {name for name in _NAMES if not name.isascii() and name in text}


def factors_to(unit: str, named: set[str]) -> set[float]:
    """What a number in the data may be multiplied by to be stated in `unit`, given the units that the data names."""
    # A Chinese unit is not set apart from the word after it.
    spellings = (unit, unit.removesuffix("s") if unit.isascii() else unit[:1])
    name = next((one for one in spellings if one in _NAMES), None)
    return {
        size / target
        for sizes in _SIZES
        if name and (target := sizes.get(name) or sizes.get(f"*{name}"))
        for source, size in sizes.items()
        if source.startswith("*") or source in named
    }

"""The units that markup names by a code of UN/CEFACT's Recommendation 20."""

_SYMBOLS = """
    MC µg, MGM mg, GRM g, KGM kg, TNE tonnes, ONZ oz, LBR lb, STI stone, CTM carats,
    4H µm, MMT mm, CMT cm, DMT dm, MTR m, KMT km, KTM km, INH in, FOT ft, YRD yd, SMI mi, NMI nmi,
    MMK mm², CMK cm², MTK m², KMK km², HAR ha, INK in², FTK ft², YDK yd², ACR acres, MIK mi²,
    MLT ml, CLT cl, DLT dl, LTR l, HLT hl, CMQ cm³, MTQ m³, INQ in³, FTQ ft³, GLL gal, OZA fl oz, PTL pt, QTL qt,
    C26 ms, SEC s, MIN min, HUR h, DAY days, WEE weeks, MON months, ANN years,
    KMH km/h, MTS m/s, HM mph, KNT knots, RPM rpm, M46 rpm, CEL °C, FAH °F, KEL kelvin, DD °, P1 %,
    WTT W, KWT kW, MAW MW, BHP bhp, HJ PS, WHR Wh, KWH kWh, JOU joules, KJO kJ, E14 kcal, NEW newtons, NU Nm,
    VLT V, KVT kV, AMP A, 4K mA, AMH Ah, E09 mAh, OHM Ω, LUM lm, LUX lx, 2N dB,
    HTZ Hz, KHZ kHz, MHZ MHz, A86 GHz, PAL Pa, KPA kPa, BAR bar, MBR mbar, PS psi,
    AD bytes, 2P kB, 4L MB, E34 GB, E35 TB, E20 Mbps, E37 px, E38 MP, E39 dpi
"""
_UNITS = dict(entry.strip().split(" ", 1) for entry in _SYMBOLS.split(","))
_COUNTS = frozenset({"C62", "H87", "EA", "PCE", "NAR"})


def unit_of(code: str) -> str | None:
    """A code that is not known stays as it is, so that its figure does not pass for a bare number."""
    code = code.rpartition("/")[2]
    return None if code in _COUNTS else _UNITS.get(code) or (_UNITS.get(code.upper(), code) if len(code) == 3 else code)

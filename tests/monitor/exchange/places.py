PLACE = {"latitude": 47.8, "longitude": 11.0, "altitude_m": 975.0}
EBAS = {
    "station_code": "DE0043G",
    "laboratory_code": "DE60L",
    "laboratory_name": "A laboratory, with a comma",
    "originators": ["Last, First"],
    "projects": ["AutoPollen_NRT"],
}

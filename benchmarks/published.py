"""Figures as their papers print them: MAE, RMSE and R² for each target, then NMI and ARI."""

PUBLISHED = {
    "manhattan": {
        "MVURE": {
            "crime": (65.16, 88.19, 0.64),
            "checkin": (297.7, 495.3, 0.63),
            "land use": (0.78, 0.59),
        },
        "HREP": {
            "crime": (65.66, 84.59, 0.68),
            "checkin": (270.3, 406.5, 0.75),
            "land use": (0.80, 0.65),
        },
        "EUPAS": {
            "crime": (58.56, 78.41, 0.73),
            "checkin": (251.7, 394.7, 0.77),
            "land use": (0.84, 0.71),
        },
        "HAFusion": {
            "crime": (56.1, 76.1, 0.734),
            "checkin": (202.8, 322.8, 0.844),
            "service_calls": (1273, 1951, 0.493),
        },
        "CURE": {
            "crime": (53.2, 73.1, 0.755),
            "checkin": (186.7, 289.0, 0.875),
            "service_calls": (1244, 1913, 0.513),
        },
    },
    "chicago": {
        "HAFusion": {
            "crime": (77.8, 107.1, 0.631),
            "checkin": (929, 1947, 0.870),
            "service_calls": (159.3, 222.0, 0.613),
        },
        "CURE": {
            "crime": (69.6, 91.2, 0.732),
            "checkin": (762, 1569, 0.916),
            "service_calls": (131.0, 184.3, 0.736),
        },
    },
}

COUNTIES_0_1_0 = {
    "baltimore": (556.731, 104.525, 4.436, 7.013),
    "cincinnati": (361.01, 144.769, 4.302, 6.743),
    "el-paso": (728.095, 164.882, 3.953, 7.077),
    "fresno": (626.721, 122.975, 4.054, 7.241),
    "memphis": (511.429, 151.754, 4.602, 6.409),
    "milwaukee": (347.631, 103.316, 3.649, 6.23),
    "minneapolis": (400.72, 169.784, 3.393, 5.007),
    "new-orleans": (358.386, 123.158, 4.585, 8.852),
    "portland": (462.277, 199.634, 3.159, 5.916),
    "providence": (600.268, 135.912, 3.883, 5.501),
    "raleigh": (620.527, 256.648, 3.491, 4.617),
    "salt-lake": (514.976, 165.272, 2.913, 4.571),
}
"""Release 0.1.0's MAE for the four census values, with seed 0."""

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

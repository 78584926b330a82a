"""Published results, which reports show beside their own when the data set is the same."""

from gazetrain.data.schema import DatasetType

# The thesis on MPIIGaze (tables 4.2 and 4.4 to 4.7): the median score, and the accuracy on all,
# unreliable and adequate samples.
THESIS_RESULTS = {
    "connected, NLL": (0.64, 0.62, 0.54, 0.65),
    "transfer with pre-training": (0.63, 0.59, 0.57, 0.60),
    "transfer": (0.65, 0.70, 0.36, 0.81),
    "separated": (0.64, 0.64, 0.44, 0.70),
    "L1 loss": (0.34, 0.41, 0.75, 0.30),
    "MVE on the ensemble": (0.65, 0.66, 0.45, 0.71),
    "ensemble, as printed": (0.43, 0.79, 0.03, 1.00),
}
THESIS_MEDIAN_TRUE_SIGMA = {"single network": 0.048, "ensemble": 0.045}  # table 4.1

# The seven columns of GazeHELL's tables 1 and 3.
GAZEHELL_MEAN_ERRORS_DEG = {
    DatasetType.MPIIGAZE: (5.91, 5.48, 4.87, 4.92, 5.00, 4.43, 4.28),
    DatasetType.RT_GENE: (9.41, 8.13, 7.61, 7.48, 7.61, 7.19, 6.91),
}

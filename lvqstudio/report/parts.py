"""The titles of a report's sections and paragraphs, by which the checklist points to them."""

from enum import StrEnum


class Part(StrEnum):
    RESULT = "Result"
    CHARACTERISTICS = "Characteristics"
    BETWEEN_FILES = "Development and validation data"
    FLOW = "Flow of cases"
    SOURCE = "Data and outcome"
    DATES = "Dates"
    PREPARATION = "Preparation"
    PREDICTORS = "Predictors"
    SAMPLE_SIZE = "Sample size"
    MISSING = "Missing values"
    SELECTION = "Model selection"
    MODEL = "Model"
    TRAINING = "Training"
    IMBALANCE = "Class imbalance"
    OUTPUT = "Probabilities and classification"
    INTERNAL = "Internal validation"
    EXTERNAL = "External validation"
    METRICS = "Metrics"
    INTERVALS = "Confidence intervals"
    SOFTWARE = "Software"
    PERFORMANCE = "Performance"
    SUBGROUPS = "Subgroups"
    FULL_MODEL = "The full model"

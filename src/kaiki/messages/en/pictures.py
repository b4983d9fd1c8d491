MESSAGES = {
    "fit": "Fit",
    "confidence": "{level} confidence band",
    "prediction": "{level} prediction band",
    "residual": "Residual",
    "squared_residual": "Squared residual",
}

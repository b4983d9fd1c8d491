MESSAGES = {
    "fit": "当てはめ",
    "confidence": "{level} 信頼区間",
    "prediction": "{level} 予測区間",
    "residual": "残差",
    "squared_residual": "残差の 2 乗",
}

MESSAGES = {
    "inversions": "逆推定: {y} から求めた {x}",
    "replicates": "測定回数",
    "beyond": "外挿",
    "by_band": "区間は、測定値の平均が {level} 予測区間に入る範囲です。",
    "no_solution": "あてはめた式は {values} に達しないため、x を求められません。",
    "several_solutions": "あてはめた式はデータの範囲内で {values} を 2 回以上通るため、解をすべて示しています。",
    "extrapolation": "外挿です。{values} に対応する x はデータの範囲外にあります。",
    "unbounded": "{values} に対する区間は有限になりません。誤差に比べて傾きが小さく、x の範囲を絞れません。",
    "needs_one_predictor": "y から x を求めるには、説明変数が 1 つで、カテゴリを含まないモデルが必要です。カテゴリごとの検量線には --by を使ってください。",
    "bad_reading": '「{value}」を測定値として読めません。小数点にピリオドを使った有限の数値を指定してください。繰り返し測定は "3.0 3.1 2.9" のように空白で区切ります。',
    "bad_replicates": "測定回数は 1 以上の整数で指定してください（指定された値: {value}）。",
    "replicates_differ": "測定回数は {replicates} 回のはずですが、測定値が {count} 個あります。測定値だけを並べるか、平均値と --replicates を指定してください。",
}

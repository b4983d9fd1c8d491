MESSAGES = {
    "cannot_read": "モデル「{path}」を読み込めません（{reason}）。パスを確認してください。",
    "not_a_model": "「{path}」は kaiki で保存したモデルではありません。--save または .save() で作成してください（--json の出力は使えません）。",
    "damaged": "モデル「{path}」は壊れているか、書き換えられています。控えから戻すか、あてはめ直して保存してください。",
    "newer": "「{path}」の形式はバージョン {version} ですが、この kaiki が読めるのはバージョン {known} までです。kaiki を更新してください。",
    "unknown_kind": "「{path}」のモデルの種類「{kind}」に、この kaiki は対応していません。kaiki を更新してください。",
    "not_savable": "この結果はモデルとして保存できません。数値は --json または .to_dict() で残せます。",
    "many_fits": "1 つのファイルに保存できるモデルは 1 つですが、この結果には複数のあてはめがあります。表は --output で書き出せます。モデルは 1 つ選んで（--where、Python では table[key]）保存してください。",
    "note": "注意: {notice}",
    "blank_predictions": "欠損値のある {count} 行は予測していません。",
    "extrapolations": "{count} 行が外挿です。「extrapolated」列を確認してください。",
    "not_one_solution": "{count} 行で解がないか、複数あります。「solutions」列を確認してください。",
}

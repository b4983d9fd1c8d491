MESSAGES = {
    "notice": "注意: {text}",
    "pictures": "図",
    "bad_suffix": "ファイル名「{path}」からは書き出す形式がわかりません。末尾を次のいずれかにしてください: {suffixes}。",
    "report_sheet": "レポート",
    "needs_3d_axes": 'この図は 3 次元です。projection="3d" で作った Axes を渡すか、別の種類の図を選んでください。',
    "needs_2d_axes": "この図には Matplotlib の通常の 2 次元の Axes が必要です。それを渡すか、ax を外してください。",
    "no_picture": "この結果には描ける図がありません。図の指定を外してください。",
    "bad_plot_kind": "この結果に「{kind}」という図はありません。次の中から選んでください: {kinds}。",
    "no_derivation": "公式の導出を別に表示できるのは線形回帰だけです。計算過程（--explain）だけを指定してください。",
    "json_has_no_working": "JSON には数値だけが入り、計算過程は入りません。--json を外すか、--report で計算過程をファイルに書き出してください。",
    "too_large": "1e308 に近い値は大きすぎて、図にしたり階級に分けたりできません。より大きな単位で表してください。",
}

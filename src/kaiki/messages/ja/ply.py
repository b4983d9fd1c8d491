MESSAGES = {
    "needs_extra": '{file} は PLY ファイルです。読み込むには追加機能が必要です。次のコマンドでインストールしてください: pip install "kaiki[ply]"',
    "damaged": "{file} を PLY として読めません。途中で切れているか、頂点がないか、頂点数の異なる面が混ざっています。点群または XYZ テキストとして書き出し直してください。",
}

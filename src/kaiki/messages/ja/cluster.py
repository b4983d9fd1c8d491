MESSAGES = {
    "row_of_partition": "パーティション {partition} の {row} 行目",
    "no_dask": 'スケジューラを使うには Dask が必要です。クローンの中で pip install ".[dask]" を実行してください。',
    "needs_files": "スケジューラで読めるのは、ワーカーから開けるファイルか Dask のフレームです（重みやグループは列で指定します）。メモリ上のデータでは、スケジューラを指定しないでください。",
    "no_row_numbers": "ワーカーには表全体での行番号がわからないため、行番号では除外できません。--where で行を選んでください。",
    "cannot_connect": "{address} の Dask スケジューラに接続できません（{reason}）。「dask scheduler」で起動し、表示されたアドレスを指定してください。",
    "failed": "Dask クラスタで処理を完了できませんでした: {reason}。各ワーカーに kaiki がインストールされ、メモリが足りているか確認してください。",
    "different_models": "モデルが異なるため、合算できません。Accumulator では、式、列、重み、カテゴリとして扱う列をそろえてください。",
    "different_axes": '日付の起点または単位が異なるため、合算できません。kaiki.read_table(data, time_origin="2024-01-01") のように、すべて同じ起点で読み込んでください。',
}

MESSAGES = {
    "with_numbers": "合計の値を入れると、次のようになります。",
    "lu": "LU 分解",
    "lu_meaning": "左辺の行列を積 LU の形に分解します。U はガウスの消去法で残る上三角行列、L は消去のときに各行に掛けた数を並べた下三角行列です。",
    "forward": "前進代入",
    "forward_meaning": "右辺を h とおき、{system} を上の行から順に解きます（{rule}）。",
    "backward": "後退代入",
    "backward_meaning": "未知数をまとめて β とおき、{system} を下の行から順に解きます（{rule}）。",
}

order: PO-88214
shipped: 2027-01-04
sender:
  name: Example Ceramics Ltd
  lines: [12 Pottery Lane, Kilkenny R95 X000, Ireland]
recipient:
  name: 見本商店株式会社
  lines: [東京都千代田区見本町1-2-3, 100-0000, Japan]
items:
  - {code: 00127, name: "Dinner plate, 27 cm", quantity: 24}
  - {code: 00119, name: "Side plate, 19 cm", quantity: 24}
  - {code: 00340, name: Espresso cup and saucer, quantity: 16}
note: Fragile. Keep the boxes upright, and stack no more than three.

# A product is its award, name, price, verdict and drawback.
- slug: best-kettles
  title: The 5 best electric kettles
  intro: We boiled two hundred litres of water to find the kettles that are fast, quiet and pleasant to pour.
  guide: Look for a lid that opens wide enough to clean, a filter you can replace, and a low minimum fill.
  products:
    - [Best overall, Halvorne Pourline 7, 79, "It brought a litre to the boil in under three minutes, and its spout never dribbled, however fast we poured.", The brushed steel shows every fingerprint.]
    - [Best value, Tindle Everyday K2, 29, "There is one switch and nothing else, yet it boiled almost as fast as kettles at three times the price.", The cord is short.]
    - [Best for tea, Mirabeck Leaf Control, 109, "Six temperature settings held within two degrees in our tests, so green tea never turned bitter.", Its beep cannot be switched off.]
    - [Best for coffee, Osk & Fenn Gooseneck, 95, "The long neck gives a thin and steady stream, and the weighted handle keeps a full pot level.", It holds only three cups.]
    - [Quietest, Corvane Hush 1.5, 64, "Double walls made this the only kettle we could talk over, and the outside stays cool to the touch.", The water gauge is hard to read.]
- slug: best-toasters
  title: The 4 best toasters
  intro: Thirty loaves later, these are the toasters that browned evenly from the first slice to the last.
  guide: Measure your usual bread before you buy, since most slots are too shallow for a farmhouse loaf.
  products:
    - [Best overall, Corvane Evenglow 2, 69, "Both sides came out the same shade every time, even on the fourth round in a row.", The crumb tray opens at the back.]
    - [Best for families, Halvorne Longslot 4, 99, "Two long slots take four slices or two doorsteps of sourdough, with no pale strip along the top.", It needs a lot of counter.]
    - [Best value, Tindle Everyday T1, 24, "It is light and plain, and its middle setting made better toast than several luxury models did.", Bagels are a squeeze.]
    - [Best looking, Brambleway Enamel Classic, 135, "The enamel shell wipes clean, and the lever lifts small slices high enough to spare your fingers.", It is slow to warm up.]
- slug: best-coffee-grinders
  title: The 5 best coffee grinders
  intro: We sieved the grounds from a dozen grinders to see which ones really grind to a single size.
  guide: Burrs beat blades at any price. Choose fine steps for espresso, and a large hopper for filter coffee.
  products:
    - [Best overall, Osk & Fenn Burr One, 149, "Forty settings run from espresso to cold brew, and the grounds were the most uniform we measured.", Static makes the cup a little messy.]
    - [Best for espresso, Mirabeck Micron S, 289, "Its stepless collar let us tune a shot by a second at a time, and it keeps back almost no coffee.", It is slow at coarse settings.]
    - [Best by hand, Pellam Trail Mill, 59, "A morning's beans take forty seconds of easy turning, and the crank folds away for travel.", It grinds one mug at a time.]
    - [Best value, Tindle Everyday G3, 45, "These are real steel burrs at the price of a blade grinder, and filter coffee tasted clean and sweet.", It is the loudest of the five.]
    - [Best with a scale, Corvane Dose 18, 199, "It stops by weight and not by time, and it landed within a fifth of a gram on every try.", The touch panel dislikes wet fingers.]
- slug: best-frying-pans
  title: The 4 best frying pans
  intro: Eggs, pancakes and steaks went through eleven pans, and four of them earned a place on our own stoves.
  guide: A heavy base spreads the heat, but lift the pan with one hand before you decide.
  products:
    - [Best overall, Brambleway Triply 28, 89, "Heat reached the rim evenly enough to brown a pancake edge to edge, on gas and on induction.", Eggs need a generous amount of butter.]
    - [Best cast iron, Pellam Foundry Skillet, 42, "It comes well seasoned, gave our steaks the deepest crust, and should outlive its owner.", It weighs nearly three kilograms.]
    - [Best non-stick, Halvorne Glide 26, 55, "Omelettes still slid out dry after a hundred washes, and the handle stays cool.", It cannot go under the grill.]
    - [Best carbon steel, Mirabeck Bistro Blue, 61, "It answers the flame almost at once and grows slicker with every week of use.", Tomatoes strip the seasoning.]

return { sibling = require("./sibling"), check = require("../check"), name = ... }

#coding:L1
import zlib
exec(zlib.decompress(bytes('ÍR‹1àþŠÁÜ¥m=µ>@ˆB¸Ñkœo™Kÿ~Û•È1¾¿—‰Ð©@E¡JëÀaÍ^o5ã<b01cM™¢¯»š[„ÉÉ‚Ä!	{<™qw"¡À ¢Ä¦p½žV´:"C^–0ŽvµJKa²ûÅUGâ¦ùƒõleäÉäXšyd$×<ætèÞo‡_L.§ž[£“FÞì…·]¬rnO0ÈH;Õ0“ÆJ¤ÚpqŠzÇ¥`€!ˆWýqV²½ŒþZ;	-dÛÚ€Jâ@ÿ»D…¾þw¹ÞÌcºÍWõ)d5M}8¼?ë_{z€','L1'),~9))